#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "query/aggregation/view.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::query {

/// The names of the values that `stats` or `extended_stats` gives, in the order of a reply.
std::span<const std::string_view> statistic_names(std::string_view type);

/// Those of `std_deviation_bounds`, which as statistics have `std_` before them.
std::span<const std::string_view> bound_names();

/// NaN where there were no values to take it of.
double statistic_of(const splitindex::Stats& stats, std::string_view name, double sigma = 0);

/// Whether a path may ask the aggregation for this value. One that has a single value needs no name for it.
bool has_metric(const AggregationView& view, std::string_view property);

/// Follows the steps of a path from the aggregation that is the first of them.
double measure(const AggregationView& view, const splitindex::AggregationResult& result,
               std::span<const std::size_t> further_steps, std::string_view property);

/// A date counts as its milliseconds since 1970, and a string as NaN.
double as_double(const splitindex::Value& value);

}  // namespace millrace::query
