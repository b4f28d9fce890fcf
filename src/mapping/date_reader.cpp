#include "mapping/date_reader.hpp"

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

namespace millrace::mapping {
namespace {

using query::DateSpan;
using query::TimeZone;

/// A number whose size tells its unit, since the units' ranges for the years 1972 to 2242 do not overlap.
std::optional<DateSpan> read_unix_timestamp(std::string_view text, const TimeZone& /*zone*/) {
  constexpr splitindex::Number first_second = 72'057'595;
  constexpr splitindex::Number last_second = 8'589'934'591;
  splitindex::Number number = splitindex::parse_number(text).value_or(0);
  for (const char* unit : {"s", "ms", "us", "ns"}) {
    absl::Duration elapsed;
    if (number >= first_second && number <= last_second && absl::ParseDuration(std::string(text) + unit, &elapsed)) {
      return DateSpan{absl::UnixEpoch() + elapsed, absl::UnixEpoch() + elapsed};
    }
    number /= 1'000;
  }
  return std::nullopt;
}

std::optional<DateSpan> read_by_pattern(const std::string& pattern, std::string_view text, const TimeZone& zone) {
  absl::Time time;
  const bool fits = absl::ParseTime(pattern, {text.data(), text.size()}, zone.rules, &time, nullptr);
  return fits && time != absl::InfinitePast() && time != absl::InfiniteFuture() ? std::optional(DateSpan{time, time})
                                                                                : std::nullopt;
}

std::optional<DateSpan> read_rfc2822(std::string_view text, const TimeZone& zone) {
  const std::string dated = absl::StrReplaceAll(std::string(text.substr(text.find(',') + 1)), {{" GMT", " +0000"}});
  const std::optional<DateSpan> with_seconds = read_by_pattern("%d %b %Y %H:%M:%S %z", dated, zone);
  return with_seconds ? with_seconds : read_by_pattern("%d %b %Y %H:%M %z", dated, zone);
}

/// Unlike Elasticsearch's, it does not take a number for a year.
std::optional<DateSpan> read_iso8601(std::string_view text, const TimeZone& zone) {
  if (text.size() < std::string_view("yyyy-mm-dd").size()) {
    return std::nullopt;
  }
  const std::optional<DateSpan> extended = query::read_iso_date(text, zone);
  return extended ? extended : read_by_pattern("%E4Y%m%d%ET%H%M%E*S%z", text, zone);
}

Result<std::string> abseil_pattern(const std::string& strptime) {
  static const RE2 supported("(?:[^%]|%[aAbBdDefFhHIklmMnpRStTyYz%])*");
  if (!RE2::FullMatch(strptime, supported)) {
    return fail(ErrorKind::unsupported, "the date format [{}] is not supported", strptime);
  }
  return absl::StrReplaceAll(strptime, {{"%%", "%%"}, {"%f", "%E*f"}, {"%z", "%Ez"}});
}

bool is_iso(std::string_view format) {
  return format == "rfc3339" || format == "iso8601" || format.ends_with("date_optional_time") ||
         format.ends_with("date_optional_time_nanos");
}

}  // namespace

Result<DateReader> DateReader::of(std::span<const std::string> formats) {
  static const std::array<std::string, 2> standard{"date_optional_time", "epoch_millis"};
  DateReader reader;
  if (Result<query::DateFormat> first = query::DateFormat::parse(formats.empty() ? "" : formats.front());
      first && !formats.front().contains('%')) {
    reader.first_format_ = std::make_shared<const query::DateFormat>(std::move(*first));
  }
  formats = formats.empty() ? standard : formats;
  reader.takes_plain_dates_ = is_iso(formats.front());
  for (const std::string& format : formats) {
    if (format == "rfc3339" || format == "iso8601") {
      reader.formats_.emplace_back(read_iso8601);
    } else if (format == "rfc2822") {
      reader.formats_.emplace_back(read_rfc2822);
    } else if (format == "unix_timestamp") {
      reader.formats_.emplace_back(read_unix_timestamp);
    } else if (format.contains('%')) {
      reader.formats_.emplace_back(std::bind_front(read_by_pattern, TRY(abseil_pattern(format))));
    } else {
      reader.formats_.emplace_back(std::bind_front(&query::DateFormat::read, TRY(query::DateFormat::parse(format))));
    }
  }
  return reader;
}

std::optional<DateSpan> DateReader::read(std::string_view text, const TimeZone& zone) const {
  for (const Read& format : formats_) {
    if (const std::optional<DateSpan> span = format(text, zone)) {
      return span;
    }
  }
  return std::nullopt;
}

}  // namespace millrace::mapping
