#include <absl/strings/ascii.h>

#include "splitindex/document/date_text.hpp"
#include "splitindex/match/dictionary_search.hpp"
#include "splitindex/match/text_condition.hpp"
#include "splitindex/match/word_selection.hpp"
#include "splitindex/text/edit_distance.hpp"

namespace millrace::splitindex {
namespace {

class IsNear final : public TextCondition {
 public:
  explicit IsNear(const Fuzzy& fuzzy)
      : fuzzy_(fuzzy), test_(fuzzy), by_word_(fuzzy.scope == TextPattern::Scope::any_word) {}

  bool matches(std::string_view text) override {
    const auto is_near = [this](std::string_view candidate) { return test_.matches(candidate); };
    return by_word_ ? any_word(text, is_near) : is_near(text);
  }

  EntrySelection select(ColumnReader& strings) override {
    EntrySelection selection = select_entries(strings);
    selection.needles = pieces_of_variables();
    return selection;
  }

  EntrySelection select_prose(ColumnReader& prose) override {
    return by_word_ ? select(prose) : TextCondition::select_prose(prose);
  }

  [[nodiscard]] std::optional<KeyRange> dates() const override {
    return misfits([](char character) { return may_be_in_date({&character, 1}); }) ? std::nullopt
                                                                                   : std::optional(KeyRange{});
  }

 private:
  /// With more templates than this, reading them all costs more than it spares.
  static constexpr std::uint32_t most_templates_judged = 20'000;

  EntrySelection select_entries(ColumnReader& strings) {
    DictionaryReader& dictionary = strings.dictionary();
    const bool is_templated = strings.head().is_templated();
    if (!by_word_) {
      const OrdinalRange range =
          dictionary.starting_with(is_templated ? start_of_template(test_.prefix()) : test_.prefix());
      return judge_entries(strings, range, *this, [&](std::string_view entry) {
        const auto fixed = static_cast<std::size_t>(std::ranges::count_if(entry, is_ascii));
        return fixed > fuzzy_.text.size() + fuzzy_.max_edits ? Verdict::none : Verdict::some;
      });
    }
    if (!is_templated || strings.word_index().size() == 0) {
      return judge_entries(strings, dictionary.all(), *this,
                           [&](std::string_view entry) { return matches(entry) ? Verdict::all : judge_slots(entry); });
    }
    EntrySelection selection =
        select_by_words(strings, test_.prefix(), {}, [&](std::string_view word) { return test_.matches(word); });
    if (!strings.head().is_prose() && dictionary.size() <= most_templates_judged && pieces_of_variables().empty()) {
      selection.possible.keep(judge_entries(strings, dictionary.all(), *this, [&](std::string_view entry) {
                                return judge_slots(entry);
                              }).possible);
    }
    return selection;
  }

  [[nodiscard]] Verdict judge_slots(std::string_view line_template) const {
    const SlotAlphabet slots(line_template);
    return misfits([&](char character) { return slots.holds(character); }) ? Verdict::none : Verdict::some;
  }

  /// Pieces of the word, of which a variable that matches holds one: an edit spoils at most one, since a character is
  /// left out between each two. There are none if the variable could be stored as a number.
  [[nodiscard]] std::vector<std::string> pieces_of_variables() const {
    const std::string& text = fuzzy_.text;
    const bool is_spelled = misfits([](char character) { return !is_stored_as_spelled({&character, 1}); });
    if (!by_word_ || !is_spelled || !is_all_ascii(text)) {
      return {};
    }
    if (fuzzy_.max_edits == 1 && std::ranges::none_of(text, absl::ascii_isdigit)) {
      return halves_around_a_digit();
    }
    const std::size_t count = fuzzy_.max_edits + 1;
    const std::size_t stride = (text.size() + 1) / count;
    std::vector<std::string> pieces;
    while (stride > 1 && pieces.size() < count) {
      pieces.push_back(text.substr(pieces.size() * stride, stride - 1));
    }
    return pieces;
  }

  /// The one edit must bring in the variable's digit, so it is no swap, and leaves one half whole. A half of one letter
  /// is looked for after the length that a variable is stored with.
  [[nodiscard]] std::vector<std::string> halves_around_a_digit() const {
    const std::size_t size = fuzzy_.text.size();
    const std::string first = fuzzy_.text.substr(0, size / 2);
    const std::string second = fuzzy_.text.substr(size / 2);
    if (first.size() > 1) {
      return {first, second};
    }
    return {static_cast<char>(size) + first, static_cast<char>(size + 1) + first, second};
  }

  /// Whether more ASCII characters would have to go than there are edits.
  template <class Fits>
  [[nodiscard]] bool misfits(Fits fits) const {
    const auto must_go = [&](char character) { return is_ascii(character) && !fits(character); };
    return std::ranges::count_if(fuzzy_.text, must_go) > fuzzy_.max_edits;
  }

  const Fuzzy& fuzzy_;
  EditTest test_;
  bool by_word_;
};

}  // namespace

ConditionPointer is_near(const Fuzzy& fuzzy) {
  return std::make_shared<IsNear>(fuzzy);
}

}  // namespace millrace::splitindex
