#include "splitindex/match/dictionary_search.hpp"

#include "splitindex/failure.hpp"

namespace millrace::splitindex {

void add_postings(std::string_view entry, const ColumnHead& column, OrdinalSet& ordinals) {
  const std::uint32_t size = column.dictionary.size();
  std::uint64_t ordinal = 0;
  for (ByteReader gaps(entry.substr(entry.find('\0') + 1)); !gaps.at_end();) {
    ordinal += gaps.varint();
    expect_intact(ordinal < size, "the word index has an ordinal past the end of its dictionary");
    ordinals.add(static_cast<std::uint32_t>(ordinal));
  }
}

OrdinalSet entries_with_word(ColumnReader& column, const std::string& word) {
  DictionaryReader& index = column.word_index();
  OrdinalSet ordinals(column.dictionary().size());
  if (index.size() > 0 && (column.head().is_templated || !may_be_variable(word))) {
    const std::string start = word + '\0';
    if (const std::uint32_t place = index.lower_bound(start);
        place < index.size() && index.at(place).starts_with(start)) {
      add_postings(index.at(place), column.head(), ordinals);
    }
    return ordinals;
  }
  const PhraseTest test({&word, 1});
  for_each_entry_holding(column.dictionary(), column.dictionary().all(), word, simd::Case::ignored,
                         [&](std::uint32_t ordinal, std::string_view entry) {
                           if (test.matches(entry)) {
                             ordinals.add(ordinal);
                           }
                         });
  return ordinals;
}

}  // namespace millrace::splitindex
