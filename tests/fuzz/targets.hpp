#pragma once

// The readers that are fuzzed. A target takes any bytes. An error is a right answer, and an exception is a finding.

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::fuzz {

struct Target {
  std::string_view name;
  /// Gives whether the reader accepted the input.
  bool (*read)(std::string_view input);
  /// Inputs that it accepts, for a fuzzer to start from.
  std::vector<std::string> (*seeds)();
};

extern const Target query_string, query_dsl, dates;
extern const Target bulk, notification, otlp_json, otlp_protobuf, csv;
extern const Target split, segment;

inline constexpr std::array targets{&query_string, &query_dsl,     &dates, &bulk,  &notification,
                                    &otlp_json,    &otlp_protobuf, &csv,   &split, &segment};

inline void expect(bool holds, const char* rule) {
  if (!holds) {
    throw std::logic_error(rule);
  }
}

}  // namespace millrace::fuzz
