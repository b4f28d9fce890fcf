#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "query/time/date_format.hpp"

namespace millrace::mapping {

/// Reads dates by the first of some formats that fits. A format is one of Elasticsearch's, one of Quickwit's names, or
/// a `strptime` pattern. Thread-safe.
class DateReader {
 public:
  /// No formats mean ISO 8601, or else milliseconds since 1970.
  static Result<DateReader> of(std::span<const std::string> formats);

  /// `zone` is for a text that states no offset.
  [[nodiscard]] std::optional<query::DateSpan> read(std::string_view text, const query::TimeZone& zone = {}) const;

  /// Whether a string that is a date without any mapping is the same date here.
  [[nodiscard]] bool takes_plain_dates() const { return takes_plain_dates_; }

  /// To write dates by. Null if no format was given, or the first is one that only reads.
  [[nodiscard]] std::shared_ptr<const query::DateFormat> first_format() const { return first_format_; }

 private:
  using Read = std::function<std::optional<query::DateSpan>(std::string_view, const query::TimeZone&)>;

  std::vector<Read> formats_;
  std::shared_ptr<const query::DateFormat> first_format_;
  bool takes_plain_dates_ = false;
};

}  // namespace millrace::mapping
