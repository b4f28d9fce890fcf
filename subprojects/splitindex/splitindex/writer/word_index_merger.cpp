#include "splitindex/writer/word_index_merger.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <string>
#include <vector>

#include "splitindex/codec/word_index.hpp"
#include "splitindex/writer/dictionary_writer.hpp"
#include "splitindex/writer/sorted_lists.hpp"

namespace millrace::splitindex {
namespace {

/// A look-up in a long list of them waits for memory, so it is worth sparing.
bool are_consecutive(std::span<const std::uint32_t> ordinals) {
  return !ordinals.empty() && ordinals.front() != no_ordinal && ordinals.back() != no_ordinal &&
         ordinals.back() - ordinals.front() == ordinals.size() - 1;
}

/// Gathers what the indexes have of one word.
class WordMerge {
 public:
  /// `source` is null if the entry has the new numbers already.
  void add(std::string_view entry, const StoredWordIndex* source) {
    if (source == nullptr) {
      for_each_code(entry, max_tokens, [&](std::uint32_t code) { codes_.push_back(code); });
      add_postings(entry, no_ordinal, [](std::uint32_t ordinal) { return ordinal; });
      return;
    }
    for_each_code(entry, source->codes.size(), [&](std::uint32_t code) { codes_.push_back(source->codes[code]); });
    const std::span<const std::uint32_t> ordinals = source->ordinals;
    if (are_consecutive(ordinals)) {
      add_postings(entry, ordinals.size(), [first = ordinals.front()](auto ordinal) { return first + ordinal; });
    } else {
      add_postings(entry, ordinals.size(), [&](std::uint32_t ordinal) { return ordinals[ordinal]; });
    }
  }

  /// Writes nothing if no entry has the word any more.
  void write(std::string_view word, DictionaryWriter& index) {
    if (!postings_.empty()) {
      std::ranges::sort(codes_);
      codes_.erase(std::unique(codes_.begin(), codes_.end()), codes_.end());
      start_index_entry(word, codes_, entry_);
      encode_postings();
      index.add(entry_.view());
    }
    codes_.clear();
    postings_.clear();
    runs_.clear();
  }

 private:
  using Posting = std::uint64_t;  ///< An ordinal above a frequency.

  /// The postings from one index.
  struct Run {
    Posting least = 0;
    std::size_t first = 0;
    std::size_t size = 0;
  };

  template <class Renumber>
  void add_postings(std::string_view entry, std::size_t ordinal_count, Renumber renumber) {
    const std::size_t first = postings_.size();
    for_each_posting(entry, ordinal_count, [&](std::uint32_t ordinal, std::uint32_t frequency) {
      if (const std::uint32_t renumbered = renumber(ordinal); renumbered != no_ordinal) {
        postings_.push_back(Posting{renumbered} << 32 | frequency);
      }
    });
    if (postings_.size() > first) {
      runs_.push_back({postings_[first], first, postings_.size() - first});
    }
  }

  void encode_postings() {
    std::ranges::sort(runs_, {}, &Run::least);
    const auto overlaps = [&](const Run& one, const Run& next) {
      return postings_[one.first + one.size - 1] >= next.least;
    };
    if (std::ranges::adjacent_find(runs_, overlaps) != runs_.end()) {  // In prose they mostly follow each other.
      sorter_(postings_.data(), postings_.size(), hwy::SortAscending());
      postings_.erase(std::unique(postings_.begin(), postings_.end()), postings_.end());
      runs_ = {{postings_.front(), 0, postings_.size()}};
    }
    std::uint32_t last = 0;
    for (const Run& run : runs_) {
      for (const Posting posting : std::span(postings_).subspan(run.first, run.size)) {
        append_posting(posting >> 32, static_cast<std::uint32_t>(posting), last, entry_);
      }
    }
  }

  hwy::Sorter sorter_;
  std::vector<std::uint32_t> codes_;
  std::vector<Posting> postings_;
  std::vector<Run> runs_;
  ByteBuffer entry_;
};

}  // namespace

DictionaryHead merge_word_indexes(std::span<const StoredWordIndex> stored, WordIndexBuilder& rest,
                                  std::span<const std::uint32_t> lengths, PageSink& sink) {
  DictionaryWriter index(sink);
  index.add(lengths_entry(lengths).view());
  const SortedList loose = rest.finish();
  if (stored.empty()) {
    for (std::uint32_t position = 0; position < loose.size; ++position) {
      index.add(loose.at(position));
    }
    return index.finish();
  }

  std::vector<SortedList> lists;
  for (const StoredWordIndex& source : stored) {
    lists.push_back(list_of(*source.index));
  }
  lists.push_back(loose);
  WordMerge merge;
  std::string word;
  merge_lists(lists, [&](std::string_view entry, std::uint32_t source, std::uint32_t /*position*/) {
    if (word_of(entry) != word) {
      merge.write(word, index);
      word = word_of(entry);
    }
    if (!word.empty()) {
      merge.add(entry, source < stored.size() ? &stored[source] : nullptr);
    }
  });
  merge.write(word, index);
  return index.finish();
}

}  // namespace millrace::splitindex
