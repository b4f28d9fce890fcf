#include <algorithm>

#include "query/aggregation/metrics.hpp"
#include "query/aggregation/readers.hpp"

namespace millrace::query {
namespace {

using Shape = AggregationView::Shape;
using Source = BucketsPath::Source;

/// What follows `name` in `name`, `name.property` or `name[property]`. Nothing if the step starts otherwise.
std::optional<std::string_view> property_after(std::string_view name, std::string_view step) {
  if (!step.starts_with(name)) {
    return std::nullopt;
  }
  step.remove_prefix(name.size());
  if (step.starts_with('[') && step.ends_with(']')) {
    return step.substr(1, step.size() - 2);
  }
  return step.empty() ? step : step.starts_with('.') ? std::optional(step.substr(1)) : std::nullopt;
}

std::optional<BucketsPath> follow(const AggregationLevel& level, std::string_view rest, BucketsPath path) {
  if (rest == "_count" || (rest == "_key" && path.steps.empty())) {
    path.source = rest == "_key" ? Source::key : Source::count;
    return path;
  }
  for (std::size_t place = 0; path.steps.empty() && place < level.pipelines.size(); ++place) {
    const auto property = property_after(level.pipelines[place].name, rest);
    if (level.pipelines[place].effect == Pipeline::Effect::add_value && (property == "" || property == "value")) {
      return BucketsPath{.source = Source::pipeline, .pipeline = place};
    }
  }
  const std::size_t arrow = rest.find('>');
  path.steps.push_back(0);
  for (const AggregationView& view : level.aggregations) {
    const auto property = property_after(view.name, rest.substr(0, arrow));
    if (view.shape == Shape::one_bucket && property == "" && arrow != std::string_view::npos) {
      return follow(view.inner, rest.substr(arrow + 1), path);
    }
    if (property && arrow == std::string_view::npos) {
      if (view.shape == Shape::one_bucket && (property == "" || property == "_count" || property == "doc_count")) {
        return path;
      }
      if (has_metric(view, *property)) {
        return BucketsPath{Source::metric, path.steps, std::string(*property)};
      }
    }
    ++path.steps.back();
  }
  return std::nullopt;
}

}  // namespace

Result<BucketsPath> resolve_path(const AggregationLevel& level, std::string_view path) {
  if (std::optional<BucketsPath> found = follow(level, path, {})) {
    return std::move(*found);
  }
  return fail(ErrorKind::not_found, "the path [{}] does not lead to a number", path);
}

}  // namespace millrace::query
