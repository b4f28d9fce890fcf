#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "splitindex/document/value.hpp"

namespace millrace::query {

inline constexpr std::string_view string_key_mark = "str:";

/// Reads a composite key as Quickwit spells it in `after`: `str:`, `f64:`, `i64:` or `u64:`, and then the value.
inline std::optional<splitindex::Value> read_typed_key(std::string_view text) {
  const std::string_view mark = text.substr(0, string_key_mark.size());
  const std::string_view rest = text.substr(mark.size());
  if (mark == string_key_mark) {
    return std::string(rest);
  }
  const auto number =
      mark == "f64:" || mark == "i64:" || mark == "u64:" ? splitindex::parse_number(rest) : std::nullopt;
  return number ? std::optional<splitindex::Value>(*number) : std::nullopt;
}

}  // namespace millrace::query
