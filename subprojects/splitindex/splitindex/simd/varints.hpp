#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace millrace::splitindex::simd {

/// `read_varints` writes up to this many values more than it finds.
inline constexpr std::size_t spare_varints = 8;

struct Varints {
  std::size_t count = 0;
  std::uint32_t greatest = 0;
};

/// Reads varints of up to four bytes that lie end to end.
Varints read_varints(std::string_view bytes, std::uint32_t* values);

}  // namespace millrace::splitindex::simd
