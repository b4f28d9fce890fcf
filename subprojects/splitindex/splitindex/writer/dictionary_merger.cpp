#include "splitindex/writer/dictionary_merger.hpp"

#include <queue>
#include <string_view>
#include <utility>

#include "splitindex/codec/word_index.hpp"
#include "splitindex/writer/dictionary_writer.hpp"

namespace millrace::splitindex {
namespace {

/// The least string of a source that is still to be written.
struct Front {
  std::string_view text;
  std::uint32_t source = 0;
  std::uint32_t position = 0;

  bool operator<(const Front& other) const { return text > other.text; }
};

}  // namespace

MergedDictionary merge_dictionaries(const Interner& loose, std::span<ColumnReader* const> stored, ColumnHead& head,
                                    PageSink& sink) {
  const std::vector<std::uint32_t> loose_order = loose.sorted();
  std::vector<Renumbering> renumberings;
  for (ColumnReader* column : stored) {
    renumberings.emplace_back(column->dictionary().size());
  }
  renumberings.emplace_back(loose_order.size());

  std::priority_queue<Front> fronts;
  const auto advance = [&](std::uint32_t source, std::uint32_t position) {
    if (position < renumberings[source].size()) {
      const bool is_loose = source == stored.size();
      fronts.push({is_loose ? loose.texts()[loose_order[position]] : stored[source]->dictionary().at(position), source,
                   position});
    }
  };
  for (std::uint32_t source = 0; source < renumberings.size(); ++source) {
    advance(source, 0);
  }

  const bool has_words = head.name != shape_column;
  DictionaryWriter dictionary(sink);
  WordIndexBuilder words(head.is_templated);
  while (!fronts.empty()) {
    const auto [text, source, position] = fronts.top();
    fronts.pop();
    if (dictionary.size() == 0 || text != dictionary.last()) {
      words.add(has_words ? text : "");
      dictionary.add(text);
    }
    renumberings[source][source == stored.size() ? loose_order[position] : position] = dictionary.size() - 1;
    advance(source, position + 1);
  }
  head.dictionary = dictionary.finish();
  if (head.dictionary.pages.size() > 1 && has_words) {
    DictionaryWriter index(sink);
    words.write([&](std::string_view entry) { index.add(entry); });
    head.word_index = index.finish();
  }
  return {std::move(renumberings), std::move(words).lengths()};
}

}  // namespace millrace::splitindex
