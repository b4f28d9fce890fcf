#pragma once

#include <cstdint>
#include <variant>

#include "query/time/calendar.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::query {

/// Intervals that each start late by the same time.
struct ShiftedIntervals {
  Intervals intervals;
  absl::Duration offset;
};

/// Intervals of so many units each, one of which starts at `origin`.
struct UnitRuns {
  TimeUnit unit = TimeUnit::day;
  std::int64_t count = 1;
  splitindex::Instant origin;
  TimeZone zone;
};

using CalendarBuckets = std::variant<ShiftedIntervals, UnitRuns>;

/// Gives the start of the bucket that holds an instant, or of the one after it.
struct BucketEdge {
  splitindex::Instant operator()(splitindex::Instant instant) const;

  CalendarBuckets buckets;
  bool of_next = false;
};

splitindex::DateHistogramAggregation::Calendar calendar_of(const CalendarBuckets& buckets);

}  // namespace millrace::query
