#pragma once

#include <array>
#include <cstdint>

namespace millrace::splitindex::simd {

/// For each byte, the places of its set bits, and then zeros. It stands in for Highway's `Compress`, which on AVX2
/// copies a kilobyte to the stack at each call.
inline constexpr auto places_of_set_bits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (std::uint8_t place = 0, count = 0; place < 8; ++place) {
      if ((byte >> place & 1) != 0) {
        table[byte][count++] = place;
      }
    }
  }
  return table;
}();

}  // namespace millrace::splitindex::simd
