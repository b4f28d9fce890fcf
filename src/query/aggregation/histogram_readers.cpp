#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "query/aggregation/metrics.hpp"
#include "query/aggregation/readers.hpp"
#include "query/time/bucket_edge.hpp"

namespace millrace::query {
namespace {

using splitindex::Bound;
using splitindex::DateHistogramAggregation;
using splitindex::Instant;

Result<Intervals> take_intervals(Options& options, const TimeZone& zone) {
  const Json* fixed = options.take("fixed_interval");
  const Json* calendar = options.take("calendar_interval");
  if ((fixed == nullptr) == (calendar == nullptr)) {
    return fail(ErrorKind::invalid_argument, "[date_histogram] needs either [fixed_interval] or [calendar_interval]{}",
                options.take("interval") != nullptr ? " in place of [interval]" : "");
  }
  if (fixed != nullptr) {
    const std::optional<absl::Duration> length = parse_duration(fixed->text);
    if (!length || *length < absl::Milliseconds(1) || *length > absl::Hours(24 * 36'500)) {
      return fail(ErrorKind::invalid_argument, "[fixed_interval] must be from [1ms] to [36500d], not [{}]",
                  fixed->text);
    }
    return Intervals(*length, zone);
  }
  if (const std::optional<TimeUnit> unit = parse_time_unit(calendar->text)) {
    return Intervals(*unit, zone);
  }
  return fail(ErrorKind::invalid_argument, "[calendar_interval] must be one unit, such as [1d] or [month], not [{}]",
              calendar->text);
}

Result<absl::Duration> take_offset(Options& options) {
  const std::string text = TRY(options.text("offset", "0"));
  const bool is_signed = text.starts_with('-') || text.starts_with('+');
  const std::string size = text.substr(is_signed ? 1 : 0);
  const std::optional<absl::Duration> offset =
      parse_duration(size) ? parse_duration(size) : parse_duration(size + "ms");
  if (!offset || *offset > absl::Hours(24 * 36'500)) {
    return fail(ErrorKind::invalid_argument, "[offset] must be a duration such as [+6h], not [{}]", text);
  }
  return text.starts_with('-') ? -*offset : *offset;
}

/// Takes `{"min": ..., "max": ...}`, either of which may be absent.
template <class T, class Read>
Result<std::pair<std::optional<T>, std::optional<T>>> take_bounds(Options& outer, std::string_view key, Read read) {
  std::pair<std::optional<T>, std::optional<T>> bounds;
  const Json* json = outer.take(key);
  if (json == nullptr) {
    return bounds;
  }
  Options options = TRY(Options::of(*json));
  for (const auto& [name, bound] : {std::pair("min", &bounds.first), std::pair("max", &bounds.second)}) {
    if (const Json* value = options.take(name)) {
      *bound = TRY(read(*value));
    }
  }
  TRY(options.finish());
  if (bounds.second && bounds.first > bounds.second) {
    return fail(ErrorKind::invalid_argument, "[min] of [{}] is after its [max]", key);
  }
  return bounds;
}

/// Any order but that of rising keys is the work of a pipeline.
Result<> take_presentation(Draft& draft) {
  draft.view.keyed = TRY(draft.options.flag("keyed", false));
  const BucketOrder order = TRY(take_order(draft, {{BucketsPath::Source::key}, false}));
  if (order.by.source != BucketsPath::Source::key || order.descending) {
    draft.view.inner.pipelines.push_back({.name = {},
                                          .type = {},
                                          .effect = Pipeline::Effect::sort,
                                          .inputs = {order.by},
                                          .gaps = GapPolicy::insert_zeros,
                                          .descending = {order.descending}});
  }
  return {};
}

DateHistogramAggregation histogram_of(const Intervals& intervals, absl::Duration offset) {
  if (const std::optional<absl::Duration> length = intervals.uniform_length()) {
    const Instant origin = to_instant(intervals.start_of(absl::UnixEpoch()) + offset);
    return {DateHistogramAggregation::Fixed{absl::ToInt64Nanoseconds(*length), origin}, 0, {}, {}};
  }
  return {calendar_of(ShiftedIntervals{intervals, offset}), 0, {}, {}};
}

DateSpan span_of(const splitindex::AggregationResult* found) {
  const splitindex::Stats stats = found != nullptr ? std::get<splitindex::Stats>(found->value) : splitindex::Stats{};
  const auto time_of = [](double millis) {
    return to_time(to_instant(absl::UnixEpoch() + absl::Milliseconds(std::floor(millis))));
  };
  return stats.count == 0 ? DateSpan{} : DateSpan{time_of(stats.min), time_of(stats.max)};
}

/// One of the lengths that `auto_date_histogram` chooses from.
struct Step {
  TimeUnit unit;
  std::int64_t count = 1;
};

constexpr auto steps =
    std::to_array<Step>({{TimeUnit::second, 1}, {TimeUnit::second, 5}, {TimeUnit::second, 10}, {TimeUnit::second, 30},
                         {TimeUnit::minute, 1}, {TimeUnit::minute, 5}, {TimeUnit::minute, 10}, {TimeUnit::minute, 30},
                         {TimeUnit::hour, 1},   {TimeUnit::hour, 3},   {TimeUnit::hour, 12},   {TimeUnit::day, 1},
                         {TimeUnit::day, 7},    {TimeUnit::month, 1},  {TimeUnit::month, 3},   {TimeUnit::year, 1},
                         {TimeUnit::year, 5},   {TimeUnit::year, 10},  {TimeUnit::year, 20},   {TimeUnit::year, 50},
                         {TimeUnit::year, 100}});

/// Intervals of one step each, the first of which starts with the unit that holds `span.first`.
DateHistogramAggregation histogram_of(Step step, DateSpan span, const TimeZone& zone) {
  const absl::Time origin = Intervals(step.unit, zone).start_of(span.first);
  if (step.unit < TimeUnit::day) {
    const std::int64_t length = absl::ToInt64Nanoseconds(step.count * usual_length(step.unit));
    return {DateHistogramAggregation::Fixed{length, to_instant(origin)}, 0, {}, {}};
  }
  return {calendar_of(UnitRuns{step.unit, step.count, to_instant(origin), zone}), 0, {}, {}};
}

}  // namespace

Result<> read_histogram(Draft& draft) {
  Options& options = draft.options;
  TRY(take_values(draft));
  splitindex::HistogramAggregation histogram;
  histogram.interval = TRY(as_number(*TRY(options.require("interval"))));
  if (histogram.interval <= 0) {
    return fail(ErrorKind::invalid_argument, "[interval] of [histogram] must be more than 0");
  }
  histogram.offset = TRY(options.number("offset", 0));
  histogram.min_document_count = TRY(options.count("min_doc_count", 0));
  std::tie(histogram.extend_from, histogram.extend_to) =
      TRY(take_bounds<double>(options, "extended_bounds", as_number));
  draft.view.is_extended = histogram.extend_from || histogram.extend_to;
  const auto [least, most] = TRY(take_bounds<double>(options, "hard_bounds", as_number));
  if (least || most) {
    draft.view.hard_bounds = {Bound<double>{least.value_or(-INFINITY)}, Bound<double>{most.value_or(INFINITY)}};
  }
  std::tie(histogram.cut_before, histogram.cut_after) = std::pair(least, most);
  draft.spec.kind = histogram;
  return take_presentation(draft);
}

Result<> read_date_histogram(Draft& draft) {
  Options& options = draft.options;
  TRY(take_values(draft));
  const DateDialect& dates = draft.view.dates;
  const Intervals intervals = TRY(take_intervals(options, dates.zone));
  const absl::Duration offset = TRY(take_offset(options));
  const auto as_instant = [&dates](const Json& value) -> Result<Instant> {
    // Here a JSON number is milliseconds whatever the format.
    const auto span = value.kind == Json::Kind::number ? read_epoch_millis(value.text) : dates.read(value);
    if (!span) {
      return fail(ErrorKind::invalid_argument, "the bound [{}] is [{}], which is not a date", value.key, value.text);
    }
    return to_instant(span->first);
  };
  DateHistogramAggregation histogram = histogram_of(intervals, offset);
  histogram.min_document_count = TRY(options.count("min_doc_count", 0));
  std::tie(histogram.extend_from, histogram.extend_to) =
      TRY(take_bounds<Instant>(options, "extended_bounds", as_instant));
  draft.view.is_extended = histogram.extend_from || histogram.extend_to;

  const auto key_of = [&](Instant at) {
    return as_double(to_instant(intervals.start_of(to_time(at) - offset) + offset));
  };
  const auto [least, most] = TRY(take_bounds<Instant>(options, "hard_bounds", as_instant));
  if (least || most) {
    draft.view.hard_bounds = {Bound<double>{least ? key_of(*least) : -INFINITY},
                              Bound<double>{most ? key_of(*most) : INFINITY, false}};
  }
  std::tie(histogram.cut_before, histogram.cut_after) = std::pair(least, most);
  draft.spec.kind = std::move(histogram);
  return take_presentation(draft);
}

Result<> read_auto_date_histogram(Draft& draft) {
  constexpr std::uint64_t max_buckets = 10'000;
  TRY(take_values(draft));
  const std::uint64_t buckets = TRY(draft.options.count("buckets", 10));
  const std::optional<TimeUnit> least = parse_time_unit(
      TRY(draft.options.choice("minimum_interval", {"second", "minute", "hour", "day", "month", "year"})));
  if (buckets == 0 || buckets > max_buckets || draft.spec.missing) {
    return fail(ErrorKind::invalid_argument, "[auto_date_histogram] takes from 1 to {} [buckets], and no [missing]",
                max_buckets);
  }
  const DateSpan span = span_of(draft.context.inquire({{draft.spec.field, splitindex::StatsAggregation{}, {}}}));
  const TimeZone& zone = draft.view.dates.zone;
  const Step step = *std::find_if(steps.begin(), steps.end() - 1, [&](Step candidate) {
    const absl::Time origin = Intervals(candidate.unit, zone).start_of(span.first);
    return candidate.unit >= *least &&
           add_units(origin, candidate.count * static_cast<std::int64_t>(buckets), candidate.unit, zone) > span.last;
  });
  draft.view.interval =
      fmt::format("{}{}", step.count, std::string_view("smhdwMqy")[static_cast<std::size_t>(step.unit)]);
  draft.spec.kind = histogram_of(step, span, zone);
  return {};
}

}  // namespace millrace::query
