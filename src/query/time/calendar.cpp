#include "query/time/calendar.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <utility>

namespace millrace::query {
namespace {

std::int64_t months_in(TimeUnit unit) {
  return unit == TimeUnit::year ? 12 : (unit == TimeUnit::quarter ? 3 : 1);
}

/// When a day starts: at its first midnight, or as the clocks skip that.
absl::Time start_of_day(absl::CivilDay day, const absl::TimeZone& zone) {
  return absl::FromCivil(day, zone);
}

}  // namespace

std::optional<absl::Duration> parse_utc_offset(std::string_view text) {
  if (text == "Z" || text == "z") {
    return absl::ZeroDuration();
  }
  static const RE2 form(R"(([+-])(0\d|1[0-8])(?::?([0-5]\d))?)");
  char sign = 0;
  int hours = 0;
  std::string minutes;
  if (!RE2::FullMatch(text, form, &sign, &hours, &minutes)) {
    return std::nullopt;
  }
  const absl::Duration offset = absl::Hours(hours) + absl::Minutes(minutes.empty() ? 0 : std::stoi(minutes));
  return sign == '-' ? -offset : offset;
}

Result<TimeZone> parse_time_zone(std::string_view text) {
  if (text == "UTC" || text == "utc") {
    return TimeZone{};
  }
  if (const auto offset = parse_utc_offset(text)) {
    return TimeZone{absl::FixedTimeZone(static_cast<int>(absl::ToInt64Seconds(*offset))), offset};
  }
  // The name becomes a path under the zone database, and must stay there.
  static const RE2 name(R"([A-Z][\w+-]{1,30}(/[\w+-]{1,30}){0,2})");
  absl::TimeZone rules;
  if (!RE2::FullMatch(text, name) || !absl::LoadTimeZone(std::string(text), &rules)) {
    return fail(ErrorKind::invalid_argument, "[{}] is not a time zone such as [Europe/Paris] or [+01:00]", text);
  }
  return TimeZone{rules, std::nullopt};
}

std::optional<absl::Duration> parse_duration(std::string_view text) {
  using Unit = std::pair<std::string_view, absl::Duration>;
  constexpr std::array<Unit, 7> units{{{"d", absl::Hours(24)},
                                       {"h", absl::Hours(1)},
                                       {"m", absl::Minutes(1)},
                                       {"s", absl::Seconds(1)},
                                       {"ms", absl::Milliseconds(1)},
                                       {"micros", absl::Microseconds(1)},
                                       {"nanos", absl::Nanoseconds(1)}}};
  std::int64_t count = 0;
  const auto [stop, status] = std::from_chars(text.begin(), text.end(), count);
  const auto* unit = std::ranges::find(units, std::string_view(stop, text.end()), &Unit::first);
  if (status != std::errc() || text.starts_with('-') || unit == units.end()) {
    return std::nullopt;
  }
  return count * unit->second;
}

std::optional<TimeUnit> parse_time_unit(std::string_view text) {
  // Both are in the order of `TimeUnit`.
  using Spellings = std::array<std::string_view, 8>;
  constexpr Spellings names{"second", "minute", "hour", "day", "week", "month", "quarter", "year"};
  constexpr Spellings abbreviations{"1s", "1m", "1h", "1d", "1w", "1M", "1q", "1y"};
  for (const Spellings* spellings : {&names, &abbreviations}) {
    if (const auto* found = std::ranges::find(*spellings, text); found != spellings->end()) {
      return static_cast<TimeUnit>(found - spellings->begin());
    }
  }
  return std::nullopt;
}

absl::Duration usual_length(TimeUnit unit) {
  constexpr std::array<std::int64_t, 8> seconds{1, 60, 3'600, 86'400, 604'800, 2'629'746, 7'889'238, 31'556'952};
  return absl::Seconds(seconds.at(static_cast<std::size_t>(unit)));
}

Intervals::Intervals(TimeUnit unit, TimeZone zone)
    : length_(unit < TimeUnit::month ? usual_length(unit) : absl::ZeroDuration()), zone_(zone) {
  if (unit >= TimeUnit::day) {
    days_ = unit;
  }
}

std::optional<absl::Duration> Intervals::uniform_length() const {
  return zone_.fixed_offset && length_ != absl::ZeroDuration() ? std::optional(length_) : std::nullopt;
}

absl::Time Intervals::start_of_days(absl::Time time, std::int64_t ahead) const {
  const absl::CivilDay day = absl::ToCivilDay(time, zone_.rules);
  if (days_ == TimeUnit::day) {
    return start_of_day(day + ahead, zone_.rules);
  }
  if (days_ == TimeUnit::week) {
    return start_of_day(absl::PrevWeekday(day + 1, absl::Weekday::monday) + 7 * ahead, zone_.rules);
  }
  const std::int64_t months = months_in(*days_);
  const absl::CivilMonth first = absl::CivilMonth(day) - (day.month() - 1) % months;
  return start_of_day(first + months * ahead, zone_.rules);
}

absl::Time Intervals::floor_at_own_offset(absl::Time time) const {
  const absl::Time local_epoch = absl::UnixEpoch() - absl::Seconds(zone_.rules.At(time).offset);
  return local_epoch + absl::Floor(time - local_epoch, length_);
}

absl::Time Intervals::start_of(absl::Time time) const {
  if (days_) {
    return start_of_days(time, 0);
  }
  while (true) {
    const absl::Time start = floor_at_own_offset(time);
    absl::TimeZone::CivilTransition change;
    if (!zone_.rules.PrevTransition(time + absl::Seconds(1), &change)) {
      return start;
    }
    const absl::Time changed_at = zone_.rules.At(change.to).trans;
    const absl::Duration skipped = absl::Seconds(change.to - change.from);
    if (changed_at <= start) {
      return start;
    }
    if (changed_at - skipped <= start) {
      return changed_at;
    }
    time = changed_at - absl::Nanoseconds(1);
  }
}

absl::Time Intervals::next(absl::Time time) const {
  if (days_) {
    // Where clocks go back across midnight, the next day has started once already.
    const absl::Time start = start_of_days(time, 1);
    return start > time ? start : start_of_days(time, 2);
  }
  while (true) {
    const absl::Time start = floor_at_own_offset(time) + length_;
    absl::TimeZone::CivilTransition change;
    if (!zone_.rules.NextTransition(time, &change)) {
      return start;
    }
    time = zone_.rules.At(change.to).trans;
    if (start < time) {
      return start;
    }
    if (start_of(time) == time) {
      return time;
    }
  }
}

absl::Time add_units(absl::Time time, std::int64_t count, TimeUnit unit, const TimeZone& zone) {
  if (unit < TimeUnit::day) {
    return time + count * usual_length(unit);
  }
  const absl::TimeZone::CivilInfo local = zone.rules.At(time);
  absl::CivilDay day(local.cs);
  const std::int64_t second_of_day = local.cs - absl::CivilSecond(day);
  if (unit < TimeUnit::month) {
    day += unit == TimeUnit::week ? 7 * count : count;
  } else {
    const absl::CivilMonth month = absl::CivilMonth(day) + count * months_in(unit);
    day = std::min(absl::CivilDay(month) + (day.day() - 1), absl::CivilDay(month + 1) - 1);
  }
  return zone.rules.At(absl::CivilSecond(day) + second_of_day).pre + local.subsecond;
}

}  // namespace millrace::query
