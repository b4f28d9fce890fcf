#include "splitindex/document/date_text.hpp"
#include "splitindex/match/dictionary_search.hpp"
#include "splitindex/match/prose_search.hpp"
#include "splitindex/match/text_condition.hpp"
#include "splitindex/match/word_selection.hpp"
#include "splitindex/text/pattern.hpp"

namespace millrace::splitindex {
namespace {

class FitsPattern final : public TextCondition {
 public:
  explicit FitsPattern(const TextPattern& query)
      : pattern_(query), by_word_(query.scope == TextPattern::Scope::any_word) {}

  bool matches(std::string_view text) override { return pattern_.matches(text); }

  EntrySelection select(ColumnReader& strings) override {
    if (!strings.head().is_templated()) {
      return select_values(strings);
    }
    if (by_word_ && strings.word_index().size() > 0) {
      return select_words(strings);
    }
    return select_templates(strings);
  }

  EntrySelection select_prose(ColumnReader& prose) override {
    return by_word_ ? select_words(prose) : select_holding(prose, pattern_.required_piece());
  }

  [[nodiscard]] std::optional<KeyRange> dates() const override {
    return may_be_in_date(pattern_.required_piece()) ? std::optional(KeyRange{}) : std::nullopt;
  }

 private:
  EntrySelection select_words(ColumnReader& strings) {
    const std::string_view piece = pattern_.required_piece();
    EntrySelection selection = select_by_words(strings, pattern_.word_prefix(), piece,
                                               [&](std::string_view word) { return pattern_.matches_word(word); });
    if (is_stored_as_spelled(piece)) {
      selection.needles.emplace_back(piece);
    }
    return selection;
  }

  /// Where a template lacks a part of the pattern, the variables are searched for that part alone.
  EntrySelection select_templates(ColumnReader& strings) {
    const OrdinalRange range = strings.dictionary().starting_with(start_of_template(pattern_.prefix()));
    EntrySelection selection =
        judge_entries(strings, range, *this, [&](std::string_view entry) { return pattern_.judge(entry); });
    if (const std::string part = telling_word_part(pattern_.required_piece()); is_stored_as_spelled(part)) {
      for_each_entry_holding(strings.dictionary(), range, part, simd::Case::ignored, [&](auto ordinal, auto /*entry*/) {
        if (selection.possible.has(ordinal)) {
          selection.unread.add(ordinal);
        }
      });
      selection.possible.remove(selection.unread);
      selection.needles = {part};
    }
    return selection;
  }

  EntrySelection select_values(ColumnReader& strings) {
    EntrySelection selection(strings);
    const OrdinalRange range = strings.dictionary().starting_with(pattern_.prefix());
    if (pattern_.is_only_prefix()) {
      selection.certain.add(range);
      return selection;
    }
    for_each_entry_holding(strings.dictionary(), range, pattern_.required_piece(), pattern_.letter_case(),
                           [&](std::uint32_t ordinal, std::string_view entry) {
                             if (pattern_.matches(entry)) {
                               selection.certain.add(ordinal);
                             }
                           });
    return selection;
  }

  Pattern pattern_;
  bool by_word_;
};

}  // namespace

ConditionPointer fits_pattern(const TextPattern& pattern) {
  return std::make_shared<FitsPattern>(pattern);
}

}  // namespace millrace::splitindex
