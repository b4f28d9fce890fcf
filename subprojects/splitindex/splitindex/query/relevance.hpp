#pragma once

// BM25 weighs a word by how rare it is in the whole index, and a document by its length beside the average, so a search
// by score takes two steps: one for those figures, and one with a query that carries them. Neither depends on how the
// index is cut into splits.

#include <span>
#include <vector>

#include "splitindex/query/aggregation.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// What to aggregate over all documents. If there is nothing, the query is ready as it is.
std::vector<Aggregation> statistics_for(const Query& query);

/// Folds the results of those aggregations into the query.
void apply_statistics(std::span<const AggregationResult> statistics, Query& query);

}  // namespace millrace::splitindex
