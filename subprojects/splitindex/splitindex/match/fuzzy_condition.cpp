#include "splitindex/document/date_text.hpp"
#include "splitindex/match/dictionary_search.hpp"
#include "splitindex/match/text_condition.hpp"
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

  [[nodiscard]] std::optional<KeyRange> dates() const override {
    return misfits([](char character) { return may_be_in_date({&character, 1}); }) ? std::nullopt
                                                                                   : std::optional(KeyRange{});
  }

 private:
  /// With more templates than this, reading them all costs more than it spares.
  static constexpr std::uint32_t most_templates_judged = 20'000;

  EntrySelection select_entries(ColumnReader& strings) {
    DictionaryReader& dictionary = strings.dictionary();
    const bool is_templated = strings.head().is_templated;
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
        select_by_words(strings, test_.prefix(), true, [&](std::string_view word) { return test_.matches(word); });
    if (dictionary.size() <= most_templates_judged && pieces_of_variables().empty()) {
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
    const std::size_t count = fuzzy_.max_edits + 1;
    const std::size_t stride = (fuzzy_.text.size() + 1) / count;
    const bool is_spelled = misfits([](char character) { return !is_stored_as_spelled({&character, 1}); });
    std::vector<std::string> pieces;
    while (by_word_ && is_spelled && stride > 1 && std::ranges::all_of(fuzzy_.text, is_ascii) &&
           pieces.size() < count) {
      pieces.push_back(fuzzy_.text.substr(pieces.size() * stride, stride - 1));
    }
    return pieces;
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
