#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "query/aggregation/view.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::query {

/// The names of the values that `stats` gives, in the order of a reply.
std::span<const std::string_view> statistic_names();

/// NaN where there were no values to take it of.
double statistic_of(const splitindex::Stats& stats, std::string_view name);

/// Whether a path may ask the aggregation for this value. One that has a single value needs no name for it.
bool has_metric(const AggregationView& view, std::string_view property);

double metric_of(const AggregationView& view, const splitindex::AggregationResult& result, std::string_view property);

/// A date counts as its milliseconds since 1970, and a string as NaN.
double as_double(const splitindex::Value& value);

}  // namespace millrace::query
