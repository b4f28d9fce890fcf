#include "cli/input/times.hpp"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <vector>

#include "config/units.hpp"
#include "mapping/date_reader.hpp"
#include "splitindex/document/date_text.hpp"

namespace millrace::cli {
namespace {

using Layout = WrittenDate::Layout;

constexpr std::array<std::string_view, 3> order_names{"dmy", "mdy", "ymd"};

/// Only the years that a node keeps as dates.
std::optional<absl::CivilDay> day_of(std::int64_t year, int month, int day) {
  const absl::CivilDay civil(year, month, day);
  const bool exists = civil.month() == month && civil.day() == day && year > 1678 && year < 2261;
  return exists ? std::optional(civil) : std::nullopt;
}

std::optional<absl::CivilDay> day_in_order(const WrittenDate& date, DateOrder order) {
  const auto [first, second, third] = date.numbers;
  if (order == DateOrder::ymd) {
    return date.layout == Layout::unknown ? day_of(full_year(first), second, third) : std::nullopt;
  }
  const int year = date.layout == Layout::unknown ? full_year(third) : third;
  return order == DateOrder::dmy ? day_of(year, second, first) : day_of(year, first, second);
}

Time as_time(absl::Time time) {
  return Time(Duration(absl::ToUnixNanos(time)));
}

/// Without colour codes, and with plain spaces for those that do not break. It is copied only if it may have either.
std::string_view plainly(std::string_view text, std::string& copy) {
  if (!text.contains('\x1b') && std::ranges::all_of(text, absl::ascii_isascii)) {
    return text;
  }
  static const RE2 colour(R"(\x1b\[[0-9;]*m)", RE2::Latin1);
  static const RE2 space(R"(\xc2\xa0|\xe2\x80\xaf)", RE2::Latin1);
  copy = text;
  RE2::GlobalReplace(&copy, colour, "");
  RE2::GlobalReplace(&copy, space, " ");
  return copy;
}

std::optional<Time> read_epoch(std::string_view text) {
  static const auto reader = mapping::DateReader::of(std::array<std::string, 1>{"unix_timestamp"});
  const std::optional<query::DateSpan> span = reader->read(text, {});
  return span ? std::optional(as_time(span->first)) : std::nullopt;
}

}  // namespace

Parameters TimeSettings::parameters() {
  return {
      {"--time-field", "NAME", "The field or column to make @timestamp from"},
      {"--time-zone", "ZONE", "Of times that state none, as Europe/Paris or +01:00 [UTC]"},
      {"--date-order", "ORDER", "dmy, mdy or ymd, for dates such as 01/02/24"},
      {"--keep-times", "", "Send times as they are written, and add no @timestamp"},
  };
}

Result<TimeSettings> TimeSettings::read(const Arguments& arguments) {
  TimeSettings settings{.field = arguments.find("--time-field"), .leaves_alone = arguments.has("--keep-times")};
  if (const auto zone = arguments.find("--time-zone")) {
    settings.zone = TRY(about("--time-zone", query::parse_time_zone(*zone)));
  }
  if (const auto order = arguments.find("--date-order")) {
    const auto* found = std::ranges::find(order_names, *order);
    if (found == order_names.end()) {
      return fail(ErrorKind::invalid_argument, "--date-order must be dmy, mdy or ymd, not [{}]", *order);
    }
    settings.order = static_cast<DateOrder>(found - order_names.begin());
  }
  if (settings.leaves_alone && (settings.field || settings.zone || settings.order)) {
    return fail(ErrorKind::invalid_argument, "--keep-times does not go with the other options for times");
  }
  return settings;
}

bool Times::is_standard(std::string_view text) const {
  constexpr std::size_t day_size = std::string_view("yyyy-mm-dd").size();
  return splitindex::read_date(text) &&
         (!settings_.zone || text.find_first_of("Z+-", day_size) != std::string_view::npos);
}

Result<std::optional<Time>> Times::of_value(std::string_view text) {
  std::string copy;
  text = plainly(text, copy);
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const std::optional<WrittenDate> date = read_written_date(text);
  if (date && date->size == text.size()) {
    return resolve(*date, text);
  }
  return read_epoch(text);
}

Result<std::optional<Time>> Times::of_line(std::string_view line) {
  constexpr int words_tried = 4;
  constexpr std::size_t bytes_tried = 120;
  std::string copy;
  line = plainly(line.substr(0, 2 * bytes_tried), copy);
  int spaces = 0;
  for (std::size_t at = 0; at < std::min(line.size(), bytes_tried) && spaces < words_tried; ++at) {
    const char before = at == 0 ? ' ' : line[at - 1];
    spaces += line[at] == ' ' && before != ' ' ? 1 : 0;
    if (!absl::ascii_isalnum(line[at]) || absl::ascii_isalnum(before) || before == '.' || before == '/' ||
        before == '-') {
      continue;
    }
    if (const std::optional<WrittenDate> date = read_written_date(line.substr(at)); date && date->has_time) {
      return resolve(*date, line.substr(at, date->size));
    }
  }
  return std::nullopt;
}

Result<std::optional<Time>> Times::resolve(const WrittenDate& date, std::string_view spelling) {
  const auto [year, month, day_number] = date.numbers;
  const std::optional<absl::CivilDay> day = date.layout == Layout::year_month_day ? day_of(year, month, day_number)
                                            : date.layout == Layout::no_year      ? choose_year(date)
                                                                                  : TRY(choose_order(date, spelling));
  if (!day) {
    return std::nullopt;
  }
  const absl::CivilSecond civil = absl::CivilSecond(*day) + date.second_of_day;
  const absl::Time whole = date.offset_seconds || !settings_.zone
                               ? absl::FromUnixSeconds(civil - absl::CivilSecond() - date.offset_seconds.value_or(0))
                               : settings_.zone->rules.At(civil).pre;
  return as_time(whole) + Duration(date.nanoseconds);
}

Result<std::optional<absl::CivilDay>> Times::choose_order(const WrittenDate& date, std::string_view spelling) {
  if (settings_.order || (date.has_dots && date.layout == Layout::year_last)) {
    return day_in_order(date, settings_.order.value_or(DateOrder::dmy));
  }
  if (const auto day = seen_order_ ? day_in_order(date, *seen_order_) : std::nullopt) {
    return day;
  }
  std::vector<std::pair<DateOrder, absl::CivilDay>> readings;
  for (const DateOrder order : {DateOrder::dmy, DateOrder::mdy, DateOrder::ymd}) {
    if (const auto day = day_in_order(date, order)) {
      readings.emplace_back(order, *day);
    }
  }
  if (readings.empty()) {
    return std::nullopt;
  }
  if (std::ranges::any_of(readings, [&](const auto& reading) { return reading.second != readings[0].second; })) {
    return fail(ErrorKind::unsupported, "the date [{}] can be read in more than one way; give --date-order {}",
                spelling, date.layout == Layout::unknown ? "dmy, mdy or ymd" : "dmy or mdy");
  }
  if (readings.size() == 1) {
    seen_order_ = readings[0].first;
  }
  return readings[0].second;
}

std::optional<absl::CivilDay> Times::choose_year(const WrittenDate& date) const {
  constexpr int years_between_leap_days = 8;
  // The writer's clock may be in any zone.
  const Time written_by = written_by_ ? *written_by_ : SystemClock().now();
  const absl::CivilDay latest = absl::ToCivilDay(absl::FromChrono(written_by), absl::UTCTimeZone()) + 1;
  for (std::int64_t year = latest.year(); year >= latest.year() - years_between_leap_days; --year) {
    if (const auto day = day_of(year, date.numbers[1], date.numbers[2]); day && *day <= latest) {
      return day;
    }
  }
  return std::nullopt;
}

Result<std::optional<Time>> read_time_option(const Arguments& arguments, std::string_view flag) {
  const std::optional<std::string> text = arguments.find(flag);
  if (!text) {
    return std::nullopt;
  }
  if (const Result<Duration> ago = config::parse_duration(*text)) {
    return SystemClock().now() - *ago;
  }
  const TimeSettings in_utc;
  if (const std::optional<Time> time = Times(in_utc, std::nullopt).of_value(*text).value_or(std::nullopt)) {
    return time;
  }
  return fail(ErrorKind::invalid_argument, "{} takes a time ago, as 15m, or a date, as 2026-03-01T12:00:00Z; not [{}]",
              flag, *text);
}

bool is_usual_time_name(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{"timestamp", "time",      "ts",     "datetime",
                                                  "date",      "eventtime", "logtime"};
  std::string letters;
  for (const char byte : name) {
    if (absl::ascii_isalnum(byte)) {
      letters.push_back(absl::ascii_tolower(byte));
    }
  }
  return std::ranges::contains(names, letters);
}

}  // namespace millrace::cli
