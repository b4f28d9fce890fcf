#pragma once

// What the front end keeps of an aggregation request: how to present the engine's results, and the pipeline
// aggregations, which work on those results alone.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/aggregation/series.hpp"
#include "query/elastic/hit_options.hpp"
#include "query/json.hpp"
#include "query/time/date_math.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::query {

/// The way from a bucket to a number.
struct BucketsPath {
  enum class Source : std::uint8_t { count, key, metric, pipeline };

  Source source = Source::count;
  std::vector<std::size_t> steps{};  ///< Places of aggregations: through those with one bucket, and to a metric.
  std::string property{};            ///< Of a metric.
  std::size_t pipeline = 0;          ///< Its place in the same level.
};

/// What a bucket with no documents, or a metric with no value, counts as.
enum class GapPolicy : std::uint8_t { skip, insert_zeros, keep_values };

struct Pipeline {
  enum class Effect : std::uint8_t {
    add_value,  ///< Gives each bucket what `compute` gives for it.
    select,     ///< Keeps the buckets for which `compute` does not give zero.
    sort,       ///< Orders the buckets by the inputs, and keeps a page of them.
    summarize,  ///< Stands beside the aggregation `sibling`, and gives a `statistic` of its buckets.
  };

  std::string name;
  std::string_view type;
  std::optional<Json> meta{};
  Effect effect = Effect::add_value;
  std::vector<BucketsPath> inputs{};
  GapPolicy gaps = GapPolicy::skip;

  std::function<Series(std::span<const Series>)> compute{};
  std::optional<double> unit_millis{};  ///< Of a derivative that is also given per unit of time.

  std::vector<bool> descending{};
  std::size_t from = 0;
  std::size_t size = std::numeric_limits<std::size_t>::max();

  std::size_t sibling = 0;
  std::string_view statistic{};
};

struct AggregationView;

/// The members of one `aggs`.
struct AggregationLevel {
  std::vector<AggregationView> aggregations;  ///< One for each that the engine is asked for.
  std::vector<Pipeline> pipelines;            ///< Each comes after those that it reads.

  [[nodiscard]] bool empty() const { return aggregations.empty() && pipelines.empty(); }
};

/// What a bucket of `filters` or of a range is called.
struct BucketLabel {
  std::string key;
  std::optional<splitindex::Value> from{};
  std::optional<splitindex::Value> to{};
};

/// The terms that `min_doc_count: 0` shows even where no matching document has them.
struct Padding {
  splitindex::TermsAggregation ranking;
  std::vector<splitindex::Bucket> buckets;  ///< Empty ones, for the first terms of all documents by key.
};

struct AggregationView {
  enum class Shape : std::uint8_t { single_value, many_values, hits, one_bucket, buckets, histogram };

  std::string name;
  std::string_view type;  ///< As the request spells it.
  Shape shape = Shape::single_value;
  std::optional<Json> meta{};
  DateDialect dates{};
  bool keyed = false;  ///< Whether buckets or percentiles are members of an object, and not an array.
  AggregationLevel inner{};

  // Each of the rest is for a few types.
  std::vector<double> percents{};
  double sigma = 2;
  bool shows_error = false;  ///< Whether each bucket of terms says that its count has no error.
  bool by_address = false;   ///< As in `splitindex::Aggregation`.
  std::shared_ptr<const Padding> padding{};
  std::vector<BucketLabel> labels{};
  std::vector<AggregationView> sources{};  ///< Of a composite.
  splitindex::Interval<double> hard_bounds{};
  bool is_extended = false;  ///< Whether it has `extended_bounds`.
  std::string interval{};    ///< The one that was chosen for it.
  elastic::HitView hits{};
  std::size_t from = 0;
};

}  // namespace millrace::query
