#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "splitindex/query/aggregation.hpp"
#include "splitindex/query/hit.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// What to find in each split.
struct SearchSpec {
  Query query;
  bool count = true;          ///< Whether the number of matches is wanted.
  std::size_t hit_count = 0;  ///< How many of the first matches are wanted.
  std::vector<SortKey> sort;  ///< Ties go to the earlier index, then to the smaller `DocumentId`.
  std::vector<Aggregation> aggregations;
  std::size_t max_buckets = 65'536;                 ///< How many buckets the answer may hold.
  std::optional<HitPosition> after = std::nullopt;  ///< Hits come from after it. It changes no count or aggregation.
};

}  // namespace millrace::splitindex
