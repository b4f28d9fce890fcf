#include "splitindex/match/word_selection.hpp"

#include "splitindex/match/prose_search.hpp"

namespace millrace::splitindex {

EntrySelection select_by_words(ColumnReader& column, std::string_view prefix, std::string_view piece,
                               const WordTest& passes) {
  EntrySelection selection(column);
  if (column.head().is_prose() && prefix.empty()) {
    selection.certain = entries_with_word_holding(column, piece, passes);
  } else {
    DictionaryReader& index = column.word_index();
    for_each_entry_holding(index, index.starting_with(prefix), {}, simd::Case::exact, [&](auto, auto entry) {
      if (const std::string_view word = word_of(entry); !word.empty() && passes(word)) {
        add_postings(entry, column.head(), selection.certain);
      }
    });
  }
  selection.leave_the_rest_to_variables(column);
  return selection;
}

}  // namespace millrace::splitindex
