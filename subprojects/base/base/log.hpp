#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/clock.hpp"

namespace millrace {

enum class LogFormat : std::uint8_t { text, json };

struct LogField {
  std::string_view name;
  std::variant<std::string_view, std::uint64_t> value;
};

/// Writes one line for each event. Values are escaped, so that none can break a line or pose as a field. Thread-safe.
class Log {
 public:
  /// Takes whole lines, each with its line feed, from any thread.
  using Sink = std::function<void(std::string_view)>;
  using Fields = std::vector<LogField>;

  Log(LogFormat format, const Clock& clock, Sink sink) : format_(format), clock_(clock), sink_(std::move(sink)) {}

  void info(std::string_view event, const Fields& fields = {}) const { write("info", event, fields); }
  void warning(std::string_view event, const Fields& fields = {}) const { write("warning", event, fields); }
  void error(std::string_view event, const Fields& fields = {}) const { write("error", event, fields); }

 private:
  void write(std::string_view level, std::string_view event, const Fields& fields) const;

  LogFormat format_;
  const Clock& clock_;
  Sink sink_;
};

void write_to_standard_error(std::string_view line);

}  // namespace millrace
