#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "splitindex/query/aggregation.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// A document with several values sorts by the one that puts it first.
struct SortKey {
  std::string field;
  bool descending = false;
  bool missing_first = false;
};

/// What to find in each split.
struct SearchSpec {
  Query query;
  bool count = true;          ///< Whether the number of matches is wanted.
  std::size_t hit_count = 0;  ///< How many of the first matches are wanted.
  std::vector<SortKey> sort;  ///< Ties go to the earlier index, then to the smaller `DocumentId`.
  std::vector<Aggregation> aggregations;
  std::size_t max_buckets = 65'536;  ///< How many buckets the answer may hold.
};

}  // namespace millrace::splitindex
