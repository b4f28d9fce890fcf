#pragma once

// Loops over a block's values, compiled for each vector width.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

namespace millrace::splitindex::simd {

struct Extremes {
  std::uint32_t least = 0;
  std::uint32_t greatest = 0;
};

/// `values` is not empty.
Extremes extremes(std::span<const std::uint32_t> values);

/// Adds one to `counts[value]` for each value.
void tally(std::span<const std::uint32_t> values, std::uint32_t* counts);

/// Writes `labels[n]` for each value, where n is how many of the rising thresholds it reaches.
void label(std::span<const std::uint32_t> values, std::span<const std::uint32_t> thresholds,
           const std::uint32_t* labels, std::uint32_t* out);

/// Writes (`base` + value * `step`) / `divisor` for each value.
void scale(std::span<const std::uint32_t> values, double base, double step, double divisor, double* out);

/// Writes `table[index]` for each index.
void gather(const std::uint32_t* table, std::span<const std::uint32_t> indexes, std::uint32_t* out);

/// Writes `rows[i]` * `width` + `columns[i]` - `origin` for each i, modulo 2^32.
void grid_cells(std::span<const std::uint32_t> rows, const std::uint32_t* columns, std::uint32_t width,
                std::uint32_t origin, std::uint32_t* out);

struct Summary {
  void add(double value) {
    sum += value;
    sum_of_squares += value * value;
    if (value < least || value > greatest) [[unlikely]] {  // They soon settle, which spares two stores.
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }

  double sum = 0;
  double sum_of_squares = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();
};

Summary summarize(std::span<const double> values);

std::size_t count_bits(std::span<const std::uint64_t> bits);

/// Writes the bits of `from` that `wanted` has too, and clears them in `from`. Gives their number.
std::size_t move_bits(std::span<std::uint64_t> from, const std::uint64_t* wanted, std::uint64_t* out);

/// Writes the places of the set bits, and up to 16 values more. Gives their number.
std::size_t list_bits(std::span<const std::uint64_t> bits, std::uint32_t* places);

}  // namespace millrace::splitindex::simd
