#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <span>

#include "metastore/catalog.hpp"
#include "splitindex/query/pruning.hpp"
#include "splitindex/query/search_spec.hpp"
#include "splitindex/search/leaf_search.hpp"

namespace millrace::search {

/// In a search for nothing but the first hits by time, tells which splits can no longer hold one. In any other search
/// it rules none out. Thread-safe.
class TimeCutoff {
 public:
  /// The rank by which enough hits have been found. The indexes of a search share one.
  struct Mark {
    std::atomic<std::int64_t> rank = std::numeric_limits<std::int64_t>::max();
  };

  /// Both outlive it.
  TimeCutoff(const splitindex::SearchSpec& spec, Mark& mark);

  /// How early a hit of a split with these bounds could come. Search the splits with the smallest ranks first.
  [[nodiscard]] std::int64_t best_rank(std::span<const splitindex::TimeBounds> bounds) const;
  /// The same for all of an index.
  [[nodiscard]] std::int64_t best_rank(const metastore::IndexSnapshot& snapshot) const;

  [[nodiscard]] bool rules_out(std::int64_t best_rank) const { return best_rank > mark_.rank; }

  void learn_from(const splitindex::LeafResult& leaf);

 private:
  [[nodiscard]] std::int64_t rank_of(splitindex::Instant time) const;

  const splitindex::SortKey* key_ = nullptr;
  std::size_t hit_count_;
  Mark& mark_;
};

}  // namespace millrace::search
