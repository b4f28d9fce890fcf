#include "query/aggregation/series.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

namespace millrace::query {
namespace {

using Values = std::span<const double>;

double sum(Values values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double mean(Values values) {
  return sum(values) / static_cast<double>(values.size());
}

double standard_deviation(Values values) {
  const double middle = mean(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - middle) * (value - middle);
  }
  return std::sqrt(squares / static_cast<double>(values.size()));
}

/// Elasticsearch divides by one more than the sum of the weights, and its users' graphs show that.
double linear_mean(Values values) {
  double weight = 0;
  double total = 0;
  for (const double value : values) {
    total += value * ++weight;
  }
  return total / (1 + weight * (weight + 1) / 2);
}

/// Exponential smoothing of the level by `alpha` and of the trend by `beta`.
double smoothed(Values values, double alpha, double beta) {
  double level = values.front();
  double trend = 0;
  for (const double value : values.subspan(1)) {
    const double next = alpha * value + (1 - alpha) * (level + trend);
    trend = beta * (next - level) + (1 - beta) * trend;
    level = next;
  }
  return level;
}

WindowFunction of_some(WindowFunction function) {
  return [function = std::move(function)](Values values) { return values.empty() ? NAN : function(values); };
}

bool is_gap(const std::optional<double>& value) {
  return !value || std::isnan(*value);
}

}  // namespace

Series differences(const Series& values, std::size_t lag, bool keep_gaps) {
  Series result(values.size());
  for (std::size_t place = lag; place < values.size(); ++place) {
    const std::optional<double>& now = values[place];
    const std::optional<double>& before = values[place - lag];
    if (keep_gaps ? now && before : !is_gap(now) && !is_gap(before)) {
      result[place] = *now - *before;
    }
  }
  return result;
}

Series running_totals(const Series& values) {
  Series result;
  double total = 0;
  for (const std::optional<double>& value : values) {
    total += is_gap(value) ? 0 : *value;
    result.emplace_back(total);
  }
  return result;
}

Result<WindowFunction> parse_window_function(std::string_view script) {
  static const RE2 space(R"(^\s*return\s|\s|;\s*$)");
  std::string call(script);
  RE2::GlobalReplace(&call, space, "");
  const auto is = [&call](std::string_view name) { return call == fmt::format("MovingFunctions.{}(values)", name); };
  if (is("sum")) {
    return WindowFunction(sum);
  }
  if (is("min") || is("max")) {
    return of_some(
        [least = is("min")](Values values) { return least ? std::ranges::min(values) : std::ranges::max(values); });
  }
  if (is("unweightedAvg") || is("linearWeightedAvg")) {
    return of_some(is("unweightedAvg") ? mean : linear_mean);
  }
  if (call == "MovingFunctions.stdDev(values,MovingFunctions.unweightedAvg(values))") {
    return of_some(standard_deviation);
  }
  static const RE2 ewma(R"(MovingFunctions\.ewma\(values,([^,]+)\))");
  static const RE2 holt(R"(MovingFunctions\.holt\(values,([^,]+),([^,]+)\))");
  double alpha = 0;
  double beta = 0;
  if (RE2::FullMatch(call, ewma, &alpha) || RE2::FullMatch(call, holt, &alpha, &beta)) {
    return of_some([alpha, beta](Values values) { return smoothed(values, alpha, beta); });
  }
  return fail(ErrorKind::unsupported, "the moving function [{}] is not supported", script);
}

Series slide(const Series& values, const Window& window) {
  std::vector<double> present;
  for (const std::optional<double>& value : values) {
    if (!is_gap(value)) {
      present.push_back(*value);
    }
  }
  const auto at = [&](std::int64_t place) {
    return present.begin() + std::clamp<std::int64_t>(place, 0, std::ssize(present));
  };
  Series result(values.size());
  std::int64_t end = window.shift;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (is_gap(values[place])) {
      continue;
    }
    const Values seen(at(end - static_cast<std::int64_t>(window.size)), at(end));
    if (!seen.empty() || !window.skip_empty) {
      result[place] = window.function(seen);
    }
    ++end;
  }
  return result;
}

}  // namespace millrace::query
