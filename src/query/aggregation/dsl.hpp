#pragma once

#include <cstddef>
#include <vector>

#include "query/aggregation/view.hpp"
#include "query/context.hpp"
#include "query/options.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::query {

inline constexpr std::size_t max_aggregations = 256;
inline constexpr std::size_t max_aggregation_depth = 8;

/// Two trees of one shape.
struct Aggregations {
  std::vector<splitindex::Aggregation> specs;
  AggregationLevel views;
};

/// Takes `aggs` or `aggregations`, which both APIs spell as Elasticsearch does.
Result<Aggregations> take_aggregations(Options& options, Context& context);

}  // namespace millrace::query
