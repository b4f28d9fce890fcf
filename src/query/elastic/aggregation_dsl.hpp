#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "query/json.hpp"
#include "query/time/date_math.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::query::elastic {

inline constexpr std::size_t max_aggregations = 256;
inline constexpr std::size_t max_aggregation_depth = 8;
inline constexpr std::size_t max_percents = 256;

/// How to present the result of one aggregation, which the engine has no need to know.
struct AggregationView {
  enum class Shape : std::uint8_t { terms, date_histogram, avg, min, max, sum, stats, count, percentiles };

  std::string name;
  Shape shape = Shape::terms;
  DateDialect dates{};
  bool keyed = false;  ///< Whether buckets or percentiles are members of an object, and not an array.
  std::vector<double> percents{};
  std::vector<AggregationView> children{};
};

/// Two trees of one shape.
struct Aggregations {
  std::vector<splitindex::Aggregation> specs;
  std::vector<AggregationView> views;
};

/// Reads the value of `aggs`.
Result<Aggregations> parse_aggregations(const Json& json, absl::Time now);

}  // namespace millrace::query::elastic
