#include "query/time/date_format.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>
#include <utility>

namespace millrace::query {
namespace {

using Element = DateFormat::Element;
using Layout = DateFormat::Layout;

/// The pattern letters of a date's parts, from the year to the second.
constexpr std::string_view part_symbols = "yMdHms";
constexpr std::size_t hour_part = 3;
constexpr std::size_t fraction_digits = 9;

/// Takes the parts of a date off the front of a text.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  bool skip(char expected) {
    const bool found = rest_.starts_with(expected);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  bool part(std::size_t index, std::size_t fewest_digits, std::size_t most_digits) {
    int value = 0;
    const bool found = digits(value, most_digits) >= fewest_digits;
    parts_.at(index) = value;
    return found;
  }

  bool fraction() {
    int value = 0;
    const std::size_t count = digits(value, fraction_digits);
    for (std::size_t scale = count; scale < fraction_digits; ++scale) {
      value *= 10;
    }
    nanoseconds_ = value;
    return count > 0;
  }

  /// It takes all that is left.
  bool offset() {
    offset_ = parse_utc_offset(std::exchange(rest_, {}));
    return offset_.has_value();
  }

  [[nodiscard]] std::optional<DateSpan> span(const TimeZone& zone) const {
    const auto first = complete({1970, 1, 1, 0, 0, 0}, 0, zone);
    const auto last = complete({1970, 1, 1, 23, 59, 59}, 999'999'999, zone);
    return at_end() && first && last ? std::optional(DateSpan{*first, *last}) : std::nullopt;
  }

 private:
  std::size_t digits(int& value, std::size_t most) {
    std::size_t count = 0;
    for (; count < most && !rest_.empty() && absl::ascii_isdigit(rest_.front()); ++count) {
      value = 10 * value + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    return count;
  }

  [[nodiscard]] std::optional<absl::Time> complete(std::array<int, 6> parts, int nanoseconds,
                                                   const TimeZone& zone) const {
    for (std::size_t index = 0; index < parts.size(); ++index) {
      parts.at(index) = parts_.at(index).value_or(parts.at(index));
    }
    const auto [year, month, day, hour, minute, second] = parts;
    const absl::CivilSecond civil(year, month, day, hour, minute, second);
    if (civil.month() != month || civil.day() != day || hour > 23 || minute > 59 || second > 59) {
      return std::nullopt;
    }
    const auto offset = offset_ ? offset_ : zone.fixed_offset;
    const absl::Time whole =
        offset ? absl::FromUnixSeconds(civil - absl::CivilSecond()) - *offset : zone.rules.At(civil).pre;
    return whole + absl::Nanoseconds(nanoseconds_.value_or(nanoseconds));
  }

  std::string_view rest_;
  std::array<std::optional<int>, 6> parts_;
  std::optional<int> nanoseconds_;
  std::optional<absl::Duration> offset_;
};

std::optional<DateSpan> read_pattern(const std::vector<Element>& elements, std::string_view text,
                                     const TimeZone& zone) {
  DateScanner scanner(text);
  const bool fits = std::ranges::all_of(elements, [&](Element element) {
    if (element.width == 0) {
      return scanner.skip(element.symbol);
    }
    if (const std::size_t part = part_symbols.find(element.symbol); part != std::string_view::npos) {
      return scanner.part(part, element.width, std::max<std::size_t>(element.width, 2));
    }
    return element.symbol == 'S' ? scanner.fraction() : scanner.offset();
  });
  return fits ? scanner.span(zone) : std::nullopt;
}

std::optional<DateSpan> read_epoch(std::string_view text, absl::Duration unit, const char* suffix) {
  const std::optional<splitindex::Number> number = splitindex::parse_number(text);
  if (!number) {
    return std::nullopt;
  }
  // Abseil reads decimals exactly, but no exponent.
  absl::Duration elapsed;
  if (!absl::ParseDuration(std::string(text) + suffix, &elapsed)) {
    elapsed = static_cast<double>(std::clamp(*number, -1e15L, 1e15L)) * unit;
  }
  const absl::Time first = absl::UnixEpoch() + elapsed;
  const bool whole = !text.contains('.');
  return DateSpan{first, whole ? first + unit - absl::Nanoseconds(1) : first};
}

bool is_supported(Element element) {
  switch (element.symbol) {
    case 'y':
      return element.width == 4;
    case 'S':
      return element.width <= fraction_digits;
    case 'X':
    case 'Z':
      return element.width <= 3;
    default:
      return part_symbols.contains(element.symbol) && element.width <= 2;
  }
}

std::optional<Layout> compile_pattern(std::string_view pattern) {
  Layout layout{Layout::Kind::pattern};
  bool quoted = false;
  while (!pattern.empty()) {
    const char symbol = pattern.front();
    std::size_t width = 1;
    if (pattern.starts_with("''") || (!quoted && std::string_view("[]{}#").contains(symbol))) {
      return std::nullopt;
    }
    if (symbol == '\'') {
      quoted = !quoted;
    } else if (quoted || !absl::ascii_isalpha(symbol)) {
      layout.elements.push_back({symbol});
    } else {
      width = std::min({pattern.find_first_not_of(symbol), pattern.size(), fraction_digits + 1});
      layout.elements.push_back({symbol == 'u' ? 'y' : symbol, static_cast<std::uint8_t>(width)});
      if (!is_supported(layout.elements.back())) {
        return std::nullopt;
      }
    }
    pattern.remove_prefix(width);
  }
  return quoted || layout.elements.empty() ? std::nullopt : std::optional(std::move(layout));
}

std::optional<Layout> compile_layout(std::string_view format) {
  using Named = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Named, 9> patterns{{
      {"date", "yyyy-MM-dd"},
      {"year", "yyyy"},
      {"year_month", "yyyy-MM"},
      {"year_month_day", "yyyy-MM-dd"},
      {"basic_date", "yyyyMMdd"},
      {"date_time", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"},
      {"date_time_no_millis", "yyyy-MM-dd'T'HH:mm:ssXXX"},
      {"date_hour_minute", "yyyy-MM-dd'T'HH:mm"},
      {"date_hour_minute_second", "yyyy-MM-dd'T'HH:mm:ss"},
  }};
  if (format == "epoch_millis" || format == "epoch_second") {
    return Layout{format == "epoch_millis" ? Layout::Kind::epoch_millis : Layout::Kind::epoch_second};
  }
  // Quickwit's ISO 8601, which writes a whole second by these elements.
  if (format == "rfc3339") {
    return Layout{Layout::Kind::iso, compile_pattern("yyyy-MM-dd'T'HH:mm:ssXXX").value_or(Layout()).elements};
  }
  constexpr std::string_view strict = "strict_";
  const std::string_view name = format.starts_with(strict) ? format.substr(strict.size()) : format;
  if (name == "date_optional_time" || name == "date_optional_time_nanos" || name == "iso8601") {
    return Layout{Layout::Kind::iso};
  }
  const auto* named = std::ranges::find(patterns, name, &Named::first);
  return compile_pattern(named != patterns.end() ? named->second : format);
}

void write_offset(std::string& out, Element element, int seconds) {
  const int hours = std::abs(seconds) / 3'600;
  const int minutes = std::abs(seconds) / 60 % 60;
  if (element.symbol == 'X' && seconds == 0) {
    out.push_back('Z');
    return;
  }
  fmt::format_to(std::back_inserter(out), "{}{:02}", seconds < 0 ? '-' : '+', hours);
  if (element.symbol == 'Z' || element.width > 1 || minutes != 0) {
    fmt::format_to(std::back_inserter(out), "{}{:02}", element.symbol == 'X' && element.width == 3 ? ":" : "", minutes);
  }
}

void write_digits(std::string& out, std::int64_t value, std::size_t width) {
  const fmt::format_int digits(value);
  out.append(width - std::min(width, digits.size()), '0').append(digits.data(), digits.size());
}

std::string write_pattern(const std::vector<Element>& elements, absl::Time time, const TimeZone& zone) {
  const absl::TimeZone::CivilInfo local = zone.rules.At(time);
  const std::array<std::int64_t, 6> parts{local.cs.year(), local.cs.month(),  local.cs.day(),
                                          local.cs.hour(), local.cs.minute(), local.cs.second()};
  std::string out;
  out.reserve(2 * elements.size());
  for (const Element element : elements) {
    if (element.width == 0) {
      out.push_back(element.symbol);
    } else if (const std::size_t part = part_symbols.find(element.symbol); part != std::string_view::npos) {
      write_digits(out, parts.at(part), element.width);
    } else if (element.symbol == 'S') {
      write_digits(out, absl::ToInt64Nanoseconds(local.subsecond), fraction_digits);
      out.resize(out.size() - fraction_digits + element.width);
    } else {
      write_offset(out, element, local.offset);
    }
  }
  return out;
}

}  // namespace

std::optional<DateSpan> read_iso_date(std::string_view text, const TimeZone& zone) {
  DateScanner scanner(text);
  if (!scanner.part(0, 4, 4)) {
    return std::nullopt;
  }
  constexpr std::string_view separator_before = " --T::";
  std::size_t part = 1;
  for (; part < part_symbols.size(); ++part) {
    if (!scanner.skip(separator_before[part]) && !(part == hour_part && scanner.skip(' '))) {
      break;
    }
    if (!scanner.part(part, 2, 2)) {
      return std::nullopt;
    }
  }
  if (part == part_symbols.size() && (scanner.skip('.') || scanner.skip(',')) && !scanner.fraction()) {
    return std::nullopt;
  }
  if (part > hour_part && !scanner.at_end() && !scanner.offset()) {
    return std::nullopt;
  }
  return scanner.span(zone);
}

std::optional<DateSpan> read_epoch_millis(std::string_view text) {
  return read_epoch(text, absl::Milliseconds(1), "ms");
}

Result<DateFormat> DateFormat::parse(std::string_view format) {
  constexpr std::size_t max_length = 256;
  if (format.size() > max_length) {
    return fail(ErrorKind::invalid_argument, "a date format is longer than the limit of {} bytes", max_length);
  }
  std::vector<Layout> layouts;
  for (const std::string& choice : std::vector<std::string>(absl::StrSplit(std::string(format), "||"))) {
    std::optional<Layout> layout = compile_layout(choice);
    if (!layout) {
      return fail(ErrorKind::unsupported, "the date format [{}] is not supported", choice);
    }
    layouts.push_back(std::move(*layout));
  }
  return DateFormat(std::move(layouts));
}

std::optional<DateSpan> DateFormat::read(std::string_view text, const TimeZone& zone) const {
  const auto read_as = [&](const Layout& layout) {
    switch (layout.kind) {
      case Layout::Kind::iso:
        return read_iso_date(text, zone);
      case Layout::Kind::epoch_millis:
        return read_epoch_millis(text);
      case Layout::Kind::epoch_second:
        return read_epoch(text, absl::Seconds(1), "s");
      default:
        return read_pattern(layout.elements, text, zone);
    }
  };
  for (const Layout& layout : layouts_) {
    if (const auto span = read_as(layout)) {
      return span;
    }
  }
  return std::nullopt;
}

std::string DateFormat::write(absl::Time time, const TimeZone& zone) const {
  static const Layout iso_millis = *compile_layout("date_time");
  static const Layout iso_nanos = *compile_pattern("yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSXXX");
  const std::int64_t millis = absl::ToUnixMillis(time);
  switch (layouts_.front().kind) {
    case Layout::Kind::iso:
      if (!layouts_.front().elements.empty() && absl::FromUnixSeconds(absl::ToUnixSeconds(time)) == time) {
        return write_pattern(layouts_.front().elements, time, zone);
      }
      return write_pattern((absl::FromUnixMillis(millis) == time ? iso_millis : iso_nanos).elements, time, zone);
    case Layout::Kind::epoch_millis:
      return fmt::to_string(millis);
    case Layout::Kind::epoch_second:
      return fmt::to_string(static_cast<double>(millis) / 1'000);
    default:
      return write_pattern(layouts_.front().elements, time, zone);
  }
}

}  // namespace millrace::query
