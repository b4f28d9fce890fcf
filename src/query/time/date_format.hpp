#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "query/time/calendar.hpp"

namespace millrace::query {

/// The instants that a date stands for: `2030-03-05` is all of that day. As in Elasticsearch, a missing month or day is
/// the first, so `2030-03` is all of March 1.
struct DateSpan {
  absl::Time first;
  absl::Time last;
};

/// An Elasticsearch date format: names and Java patterns, joined by `||`.
class DateFormat {
 public:
  /// ISO 8601, or else milliseconds since 1970.
  DateFormat() : layouts_{{Layout::Kind::iso}, {Layout::Kind::epoch_millis}} {}

  static Result<DateFormat> parse(std::string_view format);

  /// By the first layout that fits. `zone` is for a text that states no offset.
  [[nodiscard]] std::optional<DateSpan> read(std::string_view text, const TimeZone& zone) const;

  /// By the first layout.
  [[nodiscard]] std::string write(absl::Time time, const TimeZone& zone) const;

  /// A run of one pattern letter, or with no width, a character that stands for itself.
  struct Element {
    char symbol = 0;
    std::uint8_t width = 0;
  };

  struct Layout {
    enum class Kind : std::uint8_t { iso, epoch_millis, epoch_second, pattern };

    Kind kind = Kind::iso;
    std::vector<Element> elements{};
  };

 private:
  explicit DateFormat(std::vector<Layout> layouts) : layouts_(std::move(layouts)) {}

  std::vector<Layout> layouts_;
};

/// Reads `yyyy[-MM[-dd[THH[:mm[:ss[.fraction]]][offset]]]]`, where a space may stand for the `T`.
std::optional<DateSpan> read_iso_date(std::string_view text, const TimeZone& zone);

/// Reads a number of milliseconds since 1970.
std::optional<DateSpan> read_epoch_millis(std::string_view text);

}  // namespace millrace::query
