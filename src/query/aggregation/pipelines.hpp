#pragma once

#include <optional>
#include <span>
#include <vector>

#include "query/aggregation/view.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::query {

/// A bucket, with what the pipelines inside its aggregation add to it.
struct Row {
  struct Added {
    std::optional<double> value;
    std::optional<double> per_unit{};
  };

  const splitindex::Bucket* bucket = nullptr;
  std::vector<Added> added;  ///< One for each pipeline.
};

/// The engine's buckets within the hard bounds, or with the padding.
std::vector<const splitindex::Bucket*> buckets_of(const AggregationView& view, const splitindex::Buckets& result);

/// The failure of a reply that padding takes past the engine's limit.
std::unexpected<Error> too_many_buckets();

/// The buckets that the pipelines inside an aggregation keep, in the order that they leave them in.
std::vector<Row> rows_of(const AggregationView& view, const splitindex::Buckets& result);

struct Summary {
  splitindex::Stats stats;
  std::vector<const splitindex::Bucket*> extremes;  ///< Those that have the minimum or maximum, if that is asked for.
};

/// Runs a pipeline that summarizes, given the results of the level that it stands in.
Summary summarize(const Pipeline& pipeline, const AggregationLevel& level,
                  std::span<const splitindex::AggregationResult> results);

}  // namespace millrace::query
