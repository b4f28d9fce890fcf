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
    if (!by_word_) {
      return test_.matches(text);
    }
    WordCursor cursor(text);
    for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
      if (word != WordCursor::slot && test_.matches(word)) {
        return true;
      }
    }
    return false;
  }

  EntrySelection select(ColumnReader& strings) override {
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
    if (is_templated && dictionary.size() > most_templates_judged) {
      return select_by_words(strings, test_.prefix(), true, [&](std::string_view word) { return test_.matches(word); });
    }
    return judge_entries(strings, dictionary.all(), *this, [&](std::string_view entry) {
      if (matches(entry)) {
        return Verdict::all;
      }
      const SlotAlphabet slots(entry);
      return misfits([&](char character) { return slots.holds(character); }) ? Verdict::none : Verdict::some;
    });
  }

  [[nodiscard]] std::optional<KeyRange> dates() const override {
    return misfits([](char character) { return may_be_in_date({&character, 1}); }) ? std::nullopt
                                                                                   : std::optional(KeyRange{});
  }

 private:
  /// A dictionary of more templates than this has several pages, and so a word index.
  static constexpr std::uint32_t most_templates_judged = 20'000;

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
