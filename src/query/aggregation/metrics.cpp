#include "query/aggregation/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/overloaded.hpp"

namespace millrace::query {
namespace {

using Shape = AggregationView::Shape;

std::optional<std::size_t> place_of_percent(const AggregationView& view, std::string_view percent) {
  const auto wanted = static_cast<double>(splitindex::parse_number(percent).value_or(NAN));
  const auto found = std::ranges::find(view.percents, wanted);
  return found == view.percents.end() ? std::nullopt : std::optional<std::size_t>(found - view.percents.begin());
}

double metric_of(const AggregationView& view, const splitindex::AggregationResult& result, std::string_view property) {
  if (const auto* stats = std::get_if<splitindex::Stats>(&result.value)) {
    return statistic_of(*stats, view.shape == Shape::single_value ? view.type : property, view.sigma);
  }
  if (const auto* percentiles = std::get_if<splitindex::Percentiles>(&result.value)) {
    return percentiles->values.empty() ? NAN : percentiles->values.at(place_of_percent(view, property).value());
  }
  return static_cast<double>(std::get<splitindex::Count>(result.value).value);
}

}  // namespace

std::span<const std::string_view> statistic_names(std::string_view type) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"count", "min", "max", "avg", "sum", "sum_of_squares", "variance", "variance_population", "variance_sampling",
       "std_deviation", "std_deviation_population", "std_deviation_sampling"});
  return std::span(names).first(type == "extended_stats" ? names.size() : 5);
}

std::span<const std::string_view> bound_names() {
  static constexpr auto names = std::to_array<std::string_view>(
      {"upper", "lower", "upper_population", "lower_population", "upper_sampling", "lower_sampling"});
  return names;
}

double statistic_of(const splitindex::Stats& stats, std::string_view name, double sigma) {
  const auto count = static_cast<double>(stats.count);
  if (name == "count" || name == "sum") {
    return name == "sum" ? stats.sum : count;
  }
  if (stats.count == 0) {
    return NAN;
  }
  const double mean = stats.sum / count;
  if (name == "avg" || name == "min" || name == "max" || name == "sum_of_squares") {
    return name == "avg" ? mean : name == "min" ? stats.min : name == "max" ? stats.max : stats.sum_of_squares;
  }
  const double spread = std::max(0.0, stats.sum_of_squares - stats.sum * mean);
  const double variance = spread / (name.ends_with("sampling") ? count - 1 : count);
  if (name.starts_with("variance") || name.starts_with("std_deviation")) {
    return name.starts_with("variance") ? variance : std::sqrt(variance);
  }
  return mean + (name.starts_with("std_upper") ? sigma : -sigma) * std::sqrt(variance);
}

bool has_metric(const AggregationView& view, std::string_view property) {
  if (view.shape == Shape::single_value) {
    return property.empty() || property == "value";
  }
  if (view.type == "extended_stats" && property.starts_with("std_") &&
      std::ranges::contains(bound_names(), property.substr(4))) {
    return true;
  }
  if (view.type.ends_with("stats")) {
    return std::ranges::contains(statistic_names(view.type), property);
  }
  return place_of_percent(view, property).has_value();
}

double measure(const AggregationView& view, const splitindex::AggregationResult& result,
               std::span<const std::size_t> further_steps, std::string_view property) {
  if (view.shape != Shape::one_bucket) {
    return metric_of(view, result, property);
  }
  const splitindex::Bucket& bucket = std::get<splitindex::Buckets>(result.value).buckets.at(0);
  if (further_steps.empty()) {
    return static_cast<double>(bucket.document_count);
  }
  const std::size_t step = further_steps.front();
  return measure(view.inner.aggregations[step], bucket.children[step], further_steps.subspan(1), property);
}

double as_double(const splitindex::Value& value) {
  return std::visit(Overloaded{[](splitindex::Instant instant) {
                                 return absl::ToDoubleMilliseconds(absl::Nanoseconds(instant.nanoseconds));
                               },
                               [](const std::string&) -> double { return NAN; },
                               [](auto number) { return static_cast<double>(number); }},
                    value);
}

}  // namespace millrace::query
