#include "splitindex/match/dictionary_search.hpp"

#include <absl/strings/ascii.h>

#include "splitindex/codec/word_index.hpp"
#include "splitindex/text/phrase.hpp"

namespace millrace::splitindex {
namespace {

OrdinalSet scan_for(ColumnReader& column, const std::string& word, bool is_prefix) {
  OrdinalSet ordinals(column.dictionary().size());
  const PhraseTest test({&word, 1}, 0, is_prefix);
  for_each_entry_holding(column.dictionary(), column.dictionary().all(), word, simd::Case::ignored,
                         [&](std::uint32_t ordinal, std::string_view entry) {
                           if (test.matches(entry)) {
                             ordinals.add(ordinal);
                           }
                         });
  return ordinals;
}

}  // namespace

std::string telling_word_part(std::string_view piece) {
  std::string_view longest;
  for (std::size_t start = 0; start < piece.size();) {
    const std::size_t size = std::ranges::find_if_not(piece.substr(start), is_ascii_word_character) - &piece[start];
    longest = size > longest.size() ? piece.substr(start, size) : longest;
    start += size + 1;
  }
  return longest.size() < 2 ? "" : absl::AsciiStrToLower(std::string(longest));
}

void add_postings(std::string_view entry, const ColumnHead& column, OrdinalSet& ordinals) {
  for_each_posting(entry, column.dictionary.size(),
                   [&](std::uint32_t ordinal, std::uint32_t) { ordinals.add(ordinal); });
}

bool is_indexed(const ColumnReader& column, std::string_view word) {
  return column.head().word_index.size() > 0 && (column.head().is_templated() || !may_be_variable(word));
}

std::string_view index_entry_of(ColumnReader& column, std::string_view word) {
  DictionaryReader& index = column.word_index();
  const std::string start = std::string(word) + '\0';
  const std::uint32_t place = index.lower_bound(start);
  return place < index.size() && index.at(place).starts_with(start) ? index.at(place) : "";
}

OrdinalSet entries_with_word_start(ColumnReader& column, const std::string& start) {
  OrdinalSet ordinals(column.dictionary().size());
  if (DictionaryReader& index = column.word_index(); index.size() > 0 && column.head().is_templated()) {
    for_each_entry_holding(
        index, index.starting_with(start), {}, simd::Case::exact,
        [&](std::uint32_t, std::string_view entry) { add_postings(entry, column.head(), ordinals); });
    return ordinals;
  }
  return scan_for(column, start, true);
}

OrdinalSet entries_with_word(ColumnReader& column, const std::string& word) {
  if (!is_indexed(column, word)) {
    return scan_for(column, word, false);
  }
  OrdinalSet ordinals(column.dictionary().size());
  add_postings(index_entry_of(column, word), column.head(), ordinals);
  return ordinals;
}

}  // namespace millrace::splitindex
