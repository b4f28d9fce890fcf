#pragma once

#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include "base/result.hpp"
#include "splitindex/document/value.hpp"

namespace millrace::query {

enum class TimeUnit : std::uint8_t { second, minute, hour, day, week, month, quarter, year };

/// Past what an `Instant` can hold, gives the first or the last one.
inline splitindex::Instant to_instant(absl::Time time) {
  return {absl::ToUnixNanos(time)};
}

inline absl::Time to_time(splitindex::Instant instant) {
  return absl::FromUnixNanos(instant.nanoseconds);
}

struct TimeZone {
  absl::TimeZone rules = absl::UTCTimeZone();
  std::optional<absl::Duration> fixed_offset = absl::ZeroDuration();  ///< Absent if its clocks may ever change.
};

/// Reads `Z`, an offset such as `+01:00`, or an IANA name.
Result<TimeZone> parse_time_zone(std::string_view text);

/// Reads all of `Z`, `+hh`, `+hhmm` or `+hh:mm`.
std::optional<absl::Duration> parse_utc_offset(std::string_view text);

/// Reads a whole number and one of `d`, `h`, `m`, `s`, `ms`, `micros` and `nanos`.
std::optional<absl::Duration> parse_duration(std::string_view text);

/// Reads one unit, as `1d` or `day`.
std::optional<TimeUnit> parse_time_unit(std::string_view text);

/// A month is a twelfth of the Gregorian year.
absl::Duration usual_length(TimeUnit unit);

/// Cuts time into intervals by the clocks of one zone. Weeks start on Monday. Immutable.
class Intervals {
 public:
  Intervals() : Intervals(TimeUnit::day, {}) {}
  Intervals(TimeUnit unit, TimeZone zone);

  /// Intervals that start whenever local time, counted from 1970, is a multiple of `length`.
  Intervals(absl::Duration length, TimeZone zone) : length_(length), zone_(zone) {}

  [[nodiscard]] absl::Time start_of(absl::Time time) const;

  /// The start of the interval after the one that holds `time`.
  [[nodiscard]] absl::Time next(absl::Time time) const;

  /// The length of every interval, if all are alike.
  [[nodiscard]] std::optional<absl::Duration> uniform_length() const;

  /// For the wire.
  static auto members(auto& self) { return std::tie(self.days_, self.length_, self.zone_); }

 private:
  [[nodiscard]] absl::Time start_of_days(absl::Time time, std::int64_t ahead) const;
  [[nodiscard]] absl::Time floor_at_own_offset(absl::Time time) const;

  std::optional<TimeUnit> days_;  ///< Set for a day or a longer unit, which starts at midnight however long it lasts.
  absl::Duration length_;
  TimeZone zone_;
};

/// Days and longer units keep the time of day. A day that the new month lacks becomes its last.
absl::Time add_units(absl::Time time, std::int64_t count, TimeUnit unit, const TimeZone& zone);

}  // namespace millrace::query
