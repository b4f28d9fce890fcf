#pragma once

#include <algorithm>
#include <functional>
#include <string_view>

#include "splitindex/codec/word_index.hpp"
#include "splitindex/file/column_reader.hpp"
#include "splitindex/match/ordinal_set.hpp"
#include "splitindex/match/text_condition.hpp"
#include "splitindex/text/line_template.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {

/// Calls `visit` with the index of each string of the page that holds `piece`, and perhaps of others. Where case is
/// ignored, the piece is folded.
template <class Visit>
void for_each_string_holding(const StringsPage& page, std::string_view piece, simd::Case letter_case, Visit visit) {
  const auto is_searchable = [&] {
    return letter_case == simd::Case::exact || (is_all_ascii(piece) && !may_fold_to_ascii(page.bytes()));
  };
  if (!piece.empty() && is_searchable()) {
    page.for_each_holding(piece, letter_case, visit);
    return;
  }
  for (std::uint32_t index = 0; index < page.size(); ++index) {
    visit(index);
  }
}

/// The same for a range of a dictionary, with the ordinal and the text of each entry.
template <class Visit>
void for_each_entry_holding(DictionaryReader& dictionary, OrdinalRange range, std::string_view piece,
                            simd::Case letter_case, Visit visit) {
  dictionary.for_each_page(range, [&](const StringsPage& page, std::uint32_t first) {
    for_each_string_holding(page, piece, letter_case, [&](std::uint32_t index) {
      if (first + index >= range.first && first + index < range.end) {
        visit(first + index, page[index]);
      }
    });
  });
}

/// Tries each entry of the range: `judge` takes the templates that have slots, and the condition all others.
template <class Judge>
EntrySelection judge_entries(ColumnReader& column, OrdinalRange range, TextCondition& condition, Judge judge) {
  EntrySelection selection(column);
  for_each_entry_holding(column.dictionary(), range, {}, simd::Case::exact, [&](auto ordinal, std::string_view entry) {
    const bool has_slots = column.head().is_templated() && before_first_slot(entry).size() < entry.size();
    const Verdict verdict = has_slots ? judge(entry) : (condition.matches(entry) ? Verdict::all : Verdict::none);
    if (verdict != Verdict::none) {
      (verdict == Verdict::all ? selection.certain : selection.possible).add(ordinal);
    }
  });
  return selection;
}

/// The longest run of ASCII letters and digits, in lower case, unless it is too short to rule much out. A text that has
/// it has it within one word, and so either in its template or in one variable.
std::string telling_word_part(std::string_view piece);

/// Adds the ordinals that an entry of the word index lists.
void add_postings(std::string_view entry, const ColumnHead& column, OrdinalSet& ordinals);

/// Whether the word index tells which entries have a folded word.
bool is_indexed(const ColumnReader& column, std::string_view word);
/// Empty if the word index has none.
std::string_view index_entry_of(ColumnReader& column, std::string_view word);

/// The entries that have a folded word, other than as a variable.
OrdinalSet entries_with_word(ColumnReader& column, const std::string& word);
OrdinalSet entries_with_word_start(ColumnReader& column, const std::string& start);

using WordTest = std::function<bool(std::string_view)>;

}  // namespace millrace::splitindex
