#pragma once

// The two ways in which histograms cut values into intervals.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "splitindex/collect/selection.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::splitindex {

/// Names an interval. Later intervals have greater steps.
using Step = std::int64_t;

class TimeIntervals {
 public:
  explicit TimeIntervals(const DateHistogramAggregation& histogram)
      : calendar_(std::get_if<DateHistogramAggregation::Calendar>(&histogram.interval)) {
    if (const auto* fixed = std::get_if<DateHistogramAggregation::Fixed>(&histogram.interval)) {
      width_ = fixed->nanoseconds;
      origin_ = remainder_of(fixed->origin.nanoseconds);
    }
  }

  [[nodiscard]] bool is_fixed() const { return calendar_ == nullptr; }

  [[nodiscard]] Step step_of(ColumnType type, Key key) const {
    return step_of(type == ColumnType::date ? Instant{key} : clamped(number_of_key(type, key) * 1e6L));
  }

  [[nodiscard]] Step step_of(double milliseconds) const { return step_of(clamped(milliseconds * 1e6L)); }

  [[nodiscard]] Step step_of(Instant instant) const {
    if (calendar_ != nullptr) {
      return calendar_->start_of(instant).nanoseconds;
    }
    const std::int64_t time = instant.nanoseconds;
    return (time / width_) - (time % width_ < 0 ? 1 : 0) - (remainder_of(time) < origin_ ? 1 : 0);
  }

  [[nodiscard]] Step after(Step step) const {
    return calendar_ != nullptr ? calendar_->next(Instant{step}).nanoseconds : step + 1;
  }

  [[nodiscard]] Value start_of(Step step) const {
    return calendar_ != nullptr ? Instant{step} : clamped((Number(step) * width_) + origin_);
  }

 private:
  static Instant clamped(Number nanoseconds) { return {std::llround(std::clamp(nanoseconds, -9.22e18L, 9.22e18L))}; }

  [[nodiscard]] std::int64_t remainder_of(std::int64_t time) const {
    return (time % width_) + (time % width_ < 0 ? width_ : 0);
  }

  const DateHistogramAggregation::Calendar* calendar_;
  std::int64_t width_ = 1;
  std::int64_t origin_ = 0;
};

class NumberIntervals {
 public:
  explicit NumberIntervals(const HistogramAggregation& histogram)
      : width_(histogram.interval), origin_(histogram.offset) {}

  [[nodiscard]] Step step_of(ColumnType type, Key key) const { return step_of(measure_of(type, key)); }
  [[nodiscard]] Step step_of(Instant instant) const { return step_of(ColumnType::date, instant.nanoseconds); }

  [[nodiscard]] Step step_of(double number) const {
    const double step = std::floor((number - origin_) / width_);
    if (!(std::abs(step) < 9e18)) {
      throw Failure({ErrorKind::too_large, fmt::format("{} is too many intervals of {} from zero", number, width_)});
    }
    return static_cast<Step>(step);
  }

  [[nodiscard]] static Step after(Step step) { return step + 1; }
  [[nodiscard]] Value start_of(Step step) const { return Number((static_cast<double>(step) * width_) + origin_); }

 private:
  double width_;
  double origin_;
};

}  // namespace millrace::splitindex
