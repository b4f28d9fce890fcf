#include "splitindex/writer/dictionary_merger.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <functional>
#include <queue>
#include <string>
#include <string_view>
#include <utility>

#include "splitindex/codec/word_index.hpp"
#include "splitindex/writer/dictionary_writer.hpp"

namespace millrace::splitindex {
namespace {

/// A sorted list of strings, each of which is valid until the next is asked for.
struct SortedList {
  std::uint32_t size = 0;
  std::function<std::string_view(std::uint32_t)> at;
};

SortedList list_of(DictionaryReader& reader) {
  return {reader.size(), [&reader](std::uint32_t position) { return reader.at(position); }};
}

/// Calls `visit` with every string of the lists, in order, and with its list and its position there.
template <class Visit>
void merge_lists(std::span<const SortedList> lists, Visit visit) {
  struct Front {
    std::string_view text;
    std::uint32_t list = 0;
    std::uint32_t position = 0;

    bool operator<(const Front& other) const { return text > other.text; }
  };
  std::priority_queue<Front> fronts;
  const auto advance = [&](std::uint32_t list, std::uint32_t position) {
    if (position < lists[list].size) {
      fronts.push({lists[list].at(position), list, position});
    }
  };
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    advance(list, 0);
  }
  while (!fronts.empty()) {
    const Front front = fronts.top();
    fronts.pop();
    visit(front.text, front.list, front.position);
    advance(front.list, front.position + 1);
  }
}

/// Joins the stored word indexes, renumbered, with that of the entries that none of them covers.
DictionaryHead merge_word_indexes(WordIndexBuilder& rest, std::span<ColumnReader* const> stored,
                                  const MergedDictionary& merged, PageSink& sink) {
  std::vector<SortedList> lists;
  for (ColumnReader* column : stored) {
    lists.push_back(list_of(column->word_index()));
  }
  const std::vector<std::uint32_t> order = rest.sorted_words();
  lists.push_back(
      {static_cast<std::uint32_t>(order.size()), [&](auto position) { return rest.entry_of(order[position]); }});

  DictionaryWriter index(sink);
  index.add(lengths_entry(merged.lengths));
  const hwy::Sorter sorter;
  std::string word;
  std::vector<std::uint64_t> postings;  // Each is an ordinal above a frequency.
  PostingList list;
  const auto end_word = [&] {
    if (!postings.empty()) {
      sorter(postings.data(), postings.size(), hwy::SortAscending());
      postings.erase(std::unique(postings.begin(), postings.end()), postings.end());
      list.clear();
      for (const std::uint64_t posting : postings) {
        list.add(posting >> 32, static_cast<std::uint32_t>(posting));
      }
      index.add(word.append(1, '\0').append(list.bytes()));
      postings.clear();
    }
  };
  merge_lists(lists, [&](std::string_view entry, std::uint32_t source, std::uint32_t /*position*/) {
    if (stored.empty()) {
      index.add(entry);
      return;
    }
    if (word_of(entry) != word) {
      end_word();
      word = word_of(entry);
    }
    const Renumbering* renumbering = source < stored.size() ? &merged.renumberings[source] : nullptr;
    const auto size = static_cast<std::uint32_t>(renumbering != nullptr ? renumbering->size() : merged.lengths.size());
    for_each_posting(word.empty() ? "" : entry, size, [&](std::uint32_t ordinal, std::uint32_t frequency) {
      postings.push_back(std::uint64_t{renumbering != nullptr ? (*renumbering)[ordinal] : ordinal} << 32 | frequency);
    });
  });
  end_word();
  return index.finish();
}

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
  lists.push_back(
      {static_cast<std::uint32_t>(order.size()), [&](auto position) { return loose.texts()[order[position]]; }});
  for (const SortedList& list : lists) {
    merged.renumberings.emplace_back(list.size);
  }

  const bool has_words = head.name != shape_column;
  DictionaryWriter dictionary(sink);
  WordIndexBuilder words(head.is_templated);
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
    head.word_index = merge_word_indexes(words, stored, merged, sink);
  }
  return merged;
}

}  // namespace millrace::splitindex
