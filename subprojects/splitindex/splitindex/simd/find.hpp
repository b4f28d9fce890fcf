#pragma once

#include <cstdint>
#include <string_view>

namespace millrace::splitindex::simd {

enum class Case : std::uint8_t {
  exact,
  ignored,  ///< Of ASCII letters.
};

/// Where `needle`, which is not empty, first stands in `text`, or `npos`.
std::size_t find(std::string_view text, std::string_view needle, Case letter_case);

/// How many bytes at the start of `text` need no escape in a JSON string.
std::size_t plain_json_bytes(std::string_view text);

}  // namespace millrace::splitindex::simd
