#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace millrace::splitindex {

/// Estimates how many distinct hashes it has seen, with a standard error of 1.04 / sqrt(2^Precision).
template <unsigned Precision>
struct HyperLogLog {
  static constexpr std::size_t size = std::size_t{1} << Precision;

  void add(std::uint64_t hash) {
    std::uint8_t& most_zeros = registers[hash >> (64 - Precision)];
    most_zeros = std::max(most_zeros, static_cast<std::uint8_t>(std::countl_zero(hash << Precision | size / 2) + 1));
  }

  void merge(const HyperLogLog& other) {
    for (std::size_t index = 0; index < size; ++index) {
      registers[index] = std::max(registers[index], other.registers[index]);
    }
  }

  /// Ertl's estimator (2017), which needs no table of biases, less its term for counts near 2^64.
  [[nodiscard]] double estimate() const {
    std::array<std::uint32_t, 256> histogram{};
    for (const std::uint8_t value : registers) {
      ++histogram[value];
    }
    if (histogram[0] == size) {
      return 0;
    }
    double sum = 0;
    for (std::size_t value = 64; value > 0; --value) {
      sum = (sum + histogram[value]) / 2;
    }
    double empty = static_cast<double>(histogram[0]) / size;
    sum += size * empty;
    for (double weight = size; empty > 1e-20; weight *= 2) {
      empty *= empty;
      sum += weight * empty;
    }
    return size * size / (2 * std::numbers::ln2 * sum);
  }

  std::array<std::uint8_t, size> registers{};
};

}  // namespace millrace::splitindex
