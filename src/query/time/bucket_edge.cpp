#include "query/time/bucket_edge.hpp"

namespace millrace::query {
namespace {

absl::Time edge_of(const ShiftedIntervals& buckets, absl::Time time, bool of_next) {
  const absl::Time unshifted = time - buckets.offset;
  return (of_next ? buckets.intervals.next(unshifted) : buckets.intervals.start_of(unshifted)) + buckets.offset;
}

absl::Time edge_of(const UnitRuns& buckets, absl::Time time, bool of_next) {
  const absl::Time origin = to_time(buckets.origin);
  const auto start = [&](std::int64_t number) {
    return add_units(origin, number * buckets.count, buckets.unit, buckets.zone);
  };
  std::int64_t number = ((time - origin) / (buckets.count * usual_length(buckets.unit))) + 1;
  while (start(number) > time) {
    --number;
  }
  return start(of_next ? number + 1 : number);
}

}  // namespace

splitindex::Instant BucketEdge::operator()(splitindex::Instant instant) const {
  return to_instant(std::visit([&](const auto& kind) { return edge_of(kind, to_time(instant), of_next); }, buckets));
}

splitindex::DateHistogramAggregation::Calendar calendar_of(const CalendarBuckets& buckets) {
  return {BucketEdge{buckets, false}, BucketEdge{buckets, true}};
}

}  // namespace millrace::query
