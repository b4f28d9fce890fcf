#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "cli/command.hpp"
#include "cli/input/written_date.hpp"
#include "query/time/calendar.hpp"

namespace millrace::cli {

enum class DateOrder : std::uint8_t { dmy, mdy, ymd };

struct TimeSettings {
  std::optional<std::string> field{};  ///< The one to take `@timestamp` from.
  std::optional<DateOrder> order{};
  std::optional<query::TimeZone> zone{};  ///< Of times that state none.
  bool leaves_alone = false;

  static Parameters parameters();
  static Result<TimeSettings> read(const Arguments& arguments);
};

/// Reads the times of one file. A date such as 01/02/2024 is read in the order that the settings or an earlier date of
/// the file have shown; with neither, it is a failure.
class Times {
 public:
  /// A date with no year is the last such one up to `written_by`, or for a pipe, which has none, up to now.
  Times(const TimeSettings& settings, std::optional<Time> written_by) : settings_(settings), written_by_(written_by) {}

  [[nodiscard]] const TimeSettings& settings() const { return settings_; }

  /// A pipe's lines are usually written as they are read.
  [[nodiscard]] bool is_of_file() const { return written_by_.has_value(); }

  /// Whether a node would take this very text for the right time.
  [[nodiscard]] bool is_standard(std::string_view text) const;

  /// Of a text that is all one date, or one number of seconds, or finer units, since 1970.
  Result<std::optional<Time>> of_value(std::string_view text);

  /// Of the date and time of day that one of the first words of a log line starts.
  Result<std::optional<Time>> of_line(std::string_view line);

 private:
  Result<std::optional<Time>> resolve(const WrittenDate& date, std::string_view spelling);
  Result<std::optional<absl::CivilDay>> choose_order(const WrittenDate& date, std::string_view spelling);
  [[nodiscard]] std::optional<absl::CivilDay> choose_year(const WrittenDate& date) const;

  const TimeSettings& settings_;
  std::optional<Time> written_by_;
  std::optional<DateOrder> seen_order_;
};

/// The value of a flag that takes a date, or a time ago such as `15m`.
Result<std::optional<Time>> read_time_option(const Arguments& arguments, std::string_view flag);

/// Whether a field of this name usually holds the time of its record.
bool is_usual_time_name(std::string_view name);

}  // namespace millrace::cli
