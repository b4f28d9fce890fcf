#include "query/time/date_math.hpp"

#include <charconv>
#include <cstdint>

namespace millrace::query {
namespace {

const DateFormat& or_default(const std::shared_ptr<const DateFormat>& format) {
  static const DateFormat standard;
  return format ? *format : standard;
}

/// Each rounding takes `first` to the start of a unit and `last` to its end.
std::optional<DateSpan> apply_steps(absl::Time anchor, std::string_view steps, const TimeZone& zone) {
  constexpr std::size_t max_length = 64;
  if (steps.size() > max_length) {
    return std::nullopt;
  }
  DateSpan span{anchor, anchor};
  while (!steps.empty()) {
    const char operation = steps.front();
    std::uint32_t count = 1;
    const auto [letter, status] = std::from_chars(steps.begin() + 1, steps.end(), count);
    const std::optional<TimeUnit> unit = letter == steps.end() ? std::nullopt : unit_of(*letter);
    if (!unit || status == std::errc::result_out_of_range) {
      return std::nullopt;
    }
    if (operation == '/' && count == 1) {
      const Intervals intervals(*unit, zone);
      span = {intervals.start_of(span.first), intervals.next(span.last) - absl::Nanoseconds(1)};
    } else if (operation == '+' || operation == '-') {
      const std::int64_t change = operation == '+' ? std::int64_t{count} : -std::int64_t{count};
      span = {add_units(span.first, change, *unit, zone), add_units(span.last, change, *unit, zone)};
    } else {
      return std::nullopt;
    }
    steps = std::string_view(letter + 1, steps.end());
  }
  return span;
}

}  // namespace

std::optional<TimeUnit> unit_of(char letter) {
  switch (letter) {
    case 's':
      return TimeUnit::second;
    case 'm':
      return TimeUnit::minute;
    case 'h':
    case 'H':
      return TimeUnit::hour;
    case 'd':
      return TimeUnit::day;
    case 'w':
      return TimeUnit::week;
    case 'M':
      return TimeUnit::month;
    case 'y':
      return TimeUnit::year;
    default:
      return std::nullopt;
  }
}

std::optional<DateSpan> DateDialect::read(const Json& value) const {
  constexpr std::string_view present = "now";
  constexpr std::string_view divider = "||";
  const std::string_view text = value.text;
  if (value.kind == Json::Kind::number && !format) {
    return read_epoch_millis(text);
  }
  if (text.starts_with(present)) {
    return apply_steps(now, text.substr(present.size()), zone);
  }
  const std::size_t cut = text.find(divider);
  const std::optional<DateSpan> anchor = or_default(format).read(text.substr(0, cut), zone);
  if (!anchor || cut == std::string_view::npos) {
    return anchor;
  }
  return apply_steps(anchor->first, text.substr(cut + divider.size()), zone);
}

Result<DateDialect> take_date_dialect(Options& options, absl::Time now) {
  DateDialect dialect{now};
  if (const Json* format = options.take("format")) {
    const std::string text = TRY(as_text(*format));
    dialect.format = std::make_shared<const DateFormat>(TRY(DateFormat::parse(text)));
  }
  if (const Json* zone = options.take("time_zone")) {
    const std::string text = TRY(as_text(*zone));
    dialect.zone = TRY(parse_time_zone(text));
  }
  return dialect;
}

std::string DateDialect::write(splitindex::Instant instant) const {
  return or_default(format).write(to_time(instant), zone);
}

}  // namespace millrace::query
