#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <span>

#include "splitindex/query/pruning.hpp"
#include "splitindex/query/search_spec.hpp"
#include "splitindex/search/leaf_search.hpp"

namespace millrace::search {

/// In a search for nothing but the first hits by time, tells which splits can no longer hold one. In any other search
/// it rules none out. Thread-safe.
class TimeCutoff {
 public:
  /// `spec` outlives it.
  explicit TimeCutoff(const splitindex::SearchSpec& spec);

  /// How early a hit of a split with these bounds could come. Search the splits with the smallest ranks first.
  [[nodiscard]] std::int64_t best_rank(std::span<const splitindex::TimeBounds> bounds) const;

  [[nodiscard]] bool rules_out(std::int64_t best_rank) const { return best_rank > cutoff_; }

  void learn_from(const splitindex::LeafResult& leaf);

 private:
  [[nodiscard]] std::int64_t rank_of(splitindex::Instant time) const;

  const splitindex::SortKey* key_ = nullptr;
  std::size_t hit_count_;
  std::atomic<std::int64_t> cutoff_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace millrace::search
