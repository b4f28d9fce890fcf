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

}  // namespace

std::span<const std::string_view> statistic_names() {
  static constexpr std::array<std::string_view, 5> names{"count", "min", "max", "avg", "sum"};
  return names;
}

double statistic_of(const splitindex::Stats& stats, std::string_view name) {
  const auto count = static_cast<double>(stats.count);
  if (name == "count" || name == "sum") {
    return name == "sum" ? stats.sum : count;
  }
  if (stats.count == 0) {
    return NAN;
  }
  return name == "min" ? stats.min : name == "max" ? stats.max : stats.sum / count;
}

bool has_metric(const AggregationView& view, std::string_view property) {
  if (view.shape == Shape::single_value) {
    return property.empty() || property == "value";
  }
  if (view.type == "stats") {
    return std::ranges::count(statistic_names(), property) > 0;
  }
  return place_of_percent(view, property).has_value();
}

double metric_of(const AggregationView& view, const splitindex::AggregationResult& result, std::string_view property) {
  if (const auto* stats = std::get_if<splitindex::Stats>(&result.value)) {
    return statistic_of(*stats, view.shape == Shape::single_value ? view.type : property);
  }
  if (const auto* percentiles = std::get_if<splitindex::Percentiles>(&result.value)) {
    return percentiles->values.empty() ? NAN : percentiles->values.at(place_of_percent(view, property).value());
  }
  return static_cast<double>(std::get<splitindex::Count>(result.value).value);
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
