#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace millrace::cli {

/// A date in one of the ways that people and programs write them. Nothing has checked that there is such a day.
struct WrittenDate {
  enum class Layout : std::uint8_t {
    year_month_day,
    no_year,    ///< The same, with a zero for the year.
    year_last,  ///< As in 01/02/2024, where the month may come first or second.
    unknown,    ///< As in 01/02/24.
  };

  Layout layout = Layout::year_month_day;
  std::array<int, 3> numbers{};
  bool has_dots = false;  ///< As in 01.02.2024, which no one writes with the month first.
  bool has_time = false;
  int second_of_day = 0;
  int nanoseconds = 0;
  std::optional<int> offset_seconds{};
  std::size_t size = 0;  ///< Of its spelling.
};

/// Reads the date that a text starts with, if any: ISO 8601, RFC 2822, syslog's, Apache's, `asctime`'s, and dates with
/// slashes, dots or English names of months, on a clock of 12 or 24 hours.
std::optional<WrittenDate> read_written_date(std::string_view text);

/// As POSIX reads a year of two digits.
int full_year(int two_digits);

}  // namespace millrace::cli
