#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace millrace {

/// Nothing unless the text is only digits, and their number fits.
template <std::unsigned_integral Number>
std::optional<Number> whole_number(std::string_view text, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace millrace
