#include "splitindex/match/prose_search.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace millrace::splitindex {

OrdinalSet entries_with_rarest_words(ColumnReader& prose, std::span<const std::string> words) {
  // Beyond this, a list takes longer to read than the entries that it spares.
  constexpr std::size_t most_times_the_rarest = 8;
  std::vector<std::size_t> sizes(words.size());
  for (std::size_t word = 0; word < words.size(); ++word) {
    prose.loader().carry_on([&] { sizes[word] = index_entry_of(prose, words[word]).size(); });
  }
  const std::size_t longest = sizes.empty() ? 0 : std::ranges::min(sizes) * most_times_the_rarest;
  OrdinalSet entries = OrdinalSet::all(prose.dictionary().size());
  for (std::size_t word = 0; word < words.size() && !prose.loader().has_missed(); ++word) {
    if (sizes[word] <= longest) {
      entries.keep(entries_with_word(prose, words[word]));
    }
  }
  return entries;
}

OrdinalSet entries_with_word_holding(ColumnReader& prose, std::string_view piece, const WordTest& passes) {
  std::set<std::string, std::less<>> words;
  const auto try_token = [&](std::uint32_t /*ordinal*/, std::string_view token) {
    WordCursor cursor(token);
    if (const std::string_view word = cursor.next(); !word.empty() && word != WordCursor::slot && passes(word)) {
      words.emplace(word);
    }
  };
  VocabularyReader& vocabulary = prose.vocabulary();
  vocabulary.wish();
  for_each_entry_holding(vocabulary.rare(), vocabulary.rare().all(), piece, simd::Case::ignored, try_token);
  for_each_string_holding(vocabulary.common(), piece, simd::Case::ignored,
                          [&](std::uint32_t code) { try_token(code, vocabulary.common()[code]); });
  OrdinalSet entries(prose.dictionary().size());
  for (const std::string& word : words) {
    prose.loader().carry_on([&] { add_postings(index_entry_of(prose, word), prose.head(), entries); });
  }
  return entries;
}

EntrySelection select_holding(ColumnReader& prose, std::string_view piece) {
  EntrySelection selection(prose);
  const std::string part = telling_word_part(piece);
  if (part.empty()) {
    selection.unread = OrdinalSet::all(prose.dictionary().size());
    return selection;
  }
  selection.unread = entries_with_word_holding(prose, part, [&](std::string_view word) { return word.contains(part); });
  selection.leave_the_rest_to_variables(prose);
  if (is_stored_as_spelled(part)) {
    selection.needles = {part};
  }
  return selection;
}

}  // namespace millrace::splitindex
