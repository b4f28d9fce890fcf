#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/result.hpp"
#include "query/options.hpp"
#include "query/time/date_format.hpp"

namespace millrace::query {

/// How a request spells its dates.
struct DateDialect {
  absl::Time now;
  std::shared_ptr<const DateFormat> format{};  ///< Null for the standard one.
  TimeZone zone{};

  /// Reads a date, or Elasticsearch's date math: `now` or `DATE||`, then steps such as `-1d`, `+2M` and `/h`. With no
  /// format, a JSON number is milliseconds since 1970 even if it could be a year.
  [[nodiscard]] std::optional<DateSpan> read(const Json& value) const;

  [[nodiscard]] std::string write(splitindex::Instant instant) const;
};

/// Takes `format` and `time_zone`.
Result<DateDialect> take_date_dialect(Options& options, absl::Time now);

/// The unit of a date-math letter.
std::optional<TimeUnit> unit_of(char letter);

}  // namespace millrace::query
