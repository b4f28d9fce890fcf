#include "splitindex/writer/dictionary_merger.hpp"

#include <string_view>

#include "splitindex/codec/word_index.hpp"
#include "splitindex/text/line_template.hpp"
#include "splitindex/text/words.hpp"
#include "splitindex/writer/dictionary_writer.hpp"
#include "splitindex/writer/word_index_merger.hpp"

namespace millrace::splitindex {
namespace {

/// Indexes the entries that come without a word index.
class EntryIndexer {
 public:
  explicit EntryIndexer(bool of_templates) : of_templates_(of_templates) {}

  [[nodiscard]] WordIndexBuilder& index() { return index_; }

  /// Ordinals rise. Gives the entry's length in words.
  std::uint32_t add(std::string_view entry, std::uint32_t ordinal) {
    std::uint32_t length = 0;
    WordCursor cursor(entry);
    for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
      ++length;
      if (of_templates_ ? word != WordCursor::slot : !may_be_variable(word)) {
        index_.add(index_.words().intern(word), ordinal);
      }
    }
    index_.end_entry();
    return length;
  }

 private:
  bool of_templates_;
  WordIndexBuilder index_;
};

}  // namespace

MergedDictionary merge_dictionaries(const Interner& loose, std::span<ColumnReader* const> stored, ColumnHead& head,
                                    PageSink& sink) {
  MergedDictionary merged;
  std::vector<SortedList> lists;
  std::vector<std::vector<std::uint32_t>> known_lengths(stored.size() + 1);
  for (ColumnReader* column : stored) {
    if (column->word_index().size() > 0) {
      known_lengths[lists.size()] = read_lengths(column->word_index().at(0), column->dictionary().size());
    }
    lists.push_back(list_of(column->dictionary()));
  }
  const std::vector<std::uint32_t> order = loose.sorted();
  lists.push_back(list_of(loose.texts(), order));
  for (const SortedList& list : lists) {
    merged.renumberings.emplace_back(list.size);
  }

  const bool has_words = head.name != shape_column;
  DictionaryWriter dictionary(sink);
  EntryIndexer words(head.is_templated());
  merge_lists(lists, [&](std::string_view text, std::uint32_t source, std::uint32_t position) {
    if (dictionary.size() == 0 || text != dictionary.last()) {
      const std::vector<std::uint32_t>& lengths = known_lengths[source];
      merged.lengths.push_back(lengths.empty() ? words.add(has_words ? text : "", dictionary.size())
                                               : lengths[position]);
      dictionary.add(text);
    }
    merged.renumberings[source][source == stored.size() ? order[position] : position] = dictionary.size() - 1;
  });
  head.dictionary = dictionary.finish();
  if (head.dictionary.pages.size() > 1 && has_words) {
    std::vector<StoredWordIndex> indexes;
    indexes.reserve(stored.size());
    for (std::size_t source = 0; source < stored.size(); ++source) {
      indexes.push_back({&stored[source]->word_index(), merged.renumberings[source], {}});
    }
    head.word_index = merge_word_indexes(indexes, words.index(), merged.lengths, sink);
  }
  return merged;
}

}  // namespace millrace::splitindex
