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

}  // namespace millrace::splitindex::simd
