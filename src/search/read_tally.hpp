#pragma once

#include <algorithm>
#include <cstdint>

namespace millrace::search {

/// What a search, or a part of one, has asked of storage. A round is a set of reads that could begin only when the
/// round before had ended; the rounds of a stage are those of its slowest split.
struct ReadTally {
  std::uint64_t reads = 0;  ///< Requests that were waited for.
  std::uint64_t bytes = 0;
  std::uint64_t cache_hits = 0;     ///< Pages and ranges that took no such request.
  std::uint64_t survey_rounds = 0;  ///< Of the passes that some searches need first, such as for BM25's statistics.
  std::uint64_t search_rounds = 0;  ///< To open splits, match, rank and aggregate.
  std::uint64_t fetch_rounds = 0;   ///< For the documents of the hits.

  [[nodiscard]] std::uint64_t rounds() const { return survey_rounds + search_rounds + fetch_rounds; }

  /// Adds the tally of another part of the same search. The order does not matter.
  ReadTally& operator+=(const ReadTally& other) {
    reads += other.reads;
    bytes += other.bytes;
    cache_hits += other.cache_hits;
    survey_rounds = std::max(survey_rounds, other.survey_rounds);
    search_rounds = std::max(search_rounds, other.search_rounds);
    fetch_rounds = std::max(fetch_rounds, other.fetch_rounds);
    return *this;
  }
};

}  // namespace millrace::search
