#pragma once

// A reader for each type of aggregation. It takes the options that it heeds; any that are left are refused.

#include <cstddef>
#include <span>
#include <string_view>

#include "query/aggregation/dsl.hpp"

namespace millrace::query {

/// One aggregation while it is read. Those inside it have been read already.
struct Draft {
  Context& context;
  const Json& body;
  Options options;
  splitindex::Aggregation& spec;
  AggregationView& view;
};

Result<> read_stats(Draft& draft);
Result<> read_extended_stats(Draft& draft);
Result<> read_value_count(Draft& draft);
Result<> read_cardinality(Draft& draft);
Result<> read_percentiles(Draft& draft);
Result<> read_top_hits(Draft& draft);

Result<> read_terms(Draft& draft);
Result<> read_multi_terms(Draft& draft);
Result<> read_composite(Draft& draft);

Result<> read_histogram(Draft& draft);
Result<> read_date_histogram(Draft& draft);
Result<> read_auto_date_histogram(Draft& draft);

Result<> read_filter(Draft& draft);
Result<> read_filters(Draft& draft);
Result<> read_missing(Draft& draft);
Result<> read_range(Draft& draft);
Result<> read_ip_range(Draft& draft);

/// Takes `field`, `missing`, and the `format` and `time_zone` of dates.
Result<> take_values(Draft& draft);

/// A criterion of `order`.
struct BucketOrder {
  BucketsPath by;
  bool descending = false;
};

/// Takes `order`: one criterion, after which may come the tie-break by rising key that always applies.
Result<BucketOrder> take_order(Draft& draft, BucketOrder otherwise);

/// A member of `aggs`, opened.
struct NamedAggregation {
  const Json& whole;
  const Json& body;  ///< Its key is the type.
};

bool is_pipeline(std::string_view type);

/// Adds the pipelines to a level whose other aggregations have been read. `parent` is null at the top.
Result<> read_pipelines(std::span<const NamedAggregation> pipelines, const AggregationView* parent,
                        AggregationLevel& level);

/// Reads a path such as `_count`, `errors>latency.avg` or `latency[99]`. One that leads nowhere is `not_found`.
Result<BucketsPath> resolve_path(const AggregationLevel& level, std::string_view path);

}  // namespace millrace::query
