// Appending each use of a word to a list of its own would wait for memory twice. So uses are gathered, and then grouped
// by a counting sort, whose waits overlap.

#include "splitindex/writer/word_index_builder.hpp"

#include <algorithm>
#include <numeric>

#include "splitindex/codec/word_index.hpp"

namespace millrace::splitindex {

void WordIndexBuilder::end_entry() {
  if (uses_.size() >= std::max<std::size_t>(1 << 19, 4 * words_.texts().size())) {
    encode_uses();
  }
}

auto WordIndexBuilder::group(std::span<const Pair> pairs) const -> ByWord<std::vector<std::uint32_t>> {
  std::vector<std::uint32_t> places(words_.texts().size() + 2);
  for (const Pair pair : pairs) {
    ++places[pair.word + 2];
  }
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<std::uint32_t> values(pairs.size());
  for (const Pair pair : pairs) {
    values[places[pair.word + 1]++] = pair.value;
  }
  places.pop_back();
  return {std::move(values), std::move(places)};
}

void WordIndexBuilder::encode_uses() {
  auto [ordinals, starts] = group(uses_);
  uses_.clear();
  last_ordinals_.resize(words_.texts().size());
  ByteBuffer postings;
  for (std::size_t word = 0; word < last_ordinals_.size(); ++word) {
    for (std::uint32_t use = std::exchange(starts[word], postings.size()); use < starts[word + 1];) {
      const std::uint32_t first = use++;
      while (use < starts[word + 1] && ordinals[use] == ordinals[first]) {
        ++use;
      }
      append_posting(ordinals[first], use - first, last_ordinals_[word], postings);
    }
  }
  starts.back() = static_cast<std::uint32_t>(postings.size());
  postings_.push_back({std::move(postings), std::move(starts)});
}

SortedList WordIndexBuilder::finish() {
  encode_uses();
  uses_.shrink_to_fit();
  codes_ = group(spellings_);
  order_ = words_.sorted();
  sorted_words_ = list_of(words_.texts(), order_);
  return {sorted_words_.size, [this](std::uint32_t position) { return entry_at(position); }};
}

std::string_view WordIndexBuilder::entry_at(std::uint32_t position) {
  const std::uint32_t word = order_[position];
  const auto part_of = [word](const auto& items, std::span<const std::uint32_t> starts) {
    return word + 1 < starts.size() ? std::span(items).subspan(starts[word], starts[word + 1] - starts[word])
                                    : std::span(items).first(0);
  };
  start_index_entry(sorted_words_.at(position), part_of(codes_.items, codes_.starts), entry_);
  for (const auto& [bytes, starts] : postings_) {
    entry_.append(std::string_view(part_of(bytes.view(), starts)));
  }
  return entry_.view();
}

}  // namespace millrace::splitindex
