#pragma once

#include <algorithm>
#include <string_view>

#include "splitindex/file/column_reader.hpp"
#include "splitindex/match/ordinal_set.hpp"
#include "splitindex/match/text_condition.hpp"
#include "splitindex/text/line_template.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {

/// Calls `visit` with the ordinal and text of each entry of the range that holds `piece`, and perhaps of others. Where
/// case is ignored, the piece is folded.
template <class Visit>
void for_each_entry_holding(DictionaryReader& dictionary, OrdinalRange range, std::string_view piece,
                            simd::Case letter_case, Visit visit) {
  const bool folds = letter_case == simd::Case::ignored;
  const bool can_search = !piece.empty() && (!folds || std::ranges::all_of(piece, is_ascii));
  dictionary.for_each_page(range, [&](const StringsPage& page, std::uint32_t first) {
    const auto visit_entry = [&](std::uint32_t index) {
      if (first + index >= range.first && first + index < range.end) {
        visit(first + index, page[index]);
      }
    };
    if (can_search && !(folds && may_fold_to_ascii(page.bytes()))) {
      page.for_each_holding(piece, letter_case, visit_entry);
    } else {
      for (std::uint32_t index = 0; index < page.size(); ++index) {
        visit_entry(index);
      }
    }
  });
}

/// Tries each entry of the range: `judge` takes the templates that have slots, and the condition all others.
template <class Judge>
EntrySelection judge_entries(ColumnReader& column, OrdinalRange range, TextCondition& condition, Judge judge) {
  EntrySelection selection(column);
  for_each_entry_holding(column.dictionary(), range, {}, simd::Case::exact, [&](auto ordinal, std::string_view entry) {
    const bool has_slots = column.head().is_templated && before_first_slot(entry).size() < entry.size();
    const Verdict verdict = has_slots ? judge(entry) : (condition.matches(entry) ? Verdict::all : Verdict::none);
    if (verdict != Verdict::none) {
      (verdict == Verdict::all ? selection.certain : selection.possible).add(ordinal);
    }
  });
  return selection;
}

/// Adds the ordinals that an entry of the word index lists.
void add_postings(std::string_view entry, const ColumnHead& column, OrdinalSet& ordinals);

/// The entries that have a folded word, other than as a variable.
OrdinalSet entries_with_word(ColumnReader& column, const std::string& word);

}  // namespace millrace::splitindex
