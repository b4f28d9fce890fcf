#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/result.hpp"
#include "splitindex/search/leaf_search.hpp"

namespace millrace::splitindex {

struct SearchOutcome {
  std::uint64_t match_count = 0;  ///< Meaningful if the spec asked for it.
  std::vector<RankedHit> hits;
  std::vector<AggregationResult> aggregations;
};

/// Joins the leaves of each index, given in index order. It reads no split. Fails as `too_large` past `max_buckets`.
Result<SearchOutcome> reduce(const SearchSpec& spec, std::span<const std::vector<LeafResult>> indexes);

}  // namespace millrace::splitindex
