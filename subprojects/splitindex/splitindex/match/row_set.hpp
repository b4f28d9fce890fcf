#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "splitindex/codec/column_head.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {

inline bool has_bit(const std::uint64_t* bits, std::uint32_t place) {
  return (bits[place / 64] >> place % 64 & 1) != 0;
}

inline void set_bit(std::uint64_t* bits, std::uint32_t place) {
  bits[place / 64] |= std::uint64_t{1} << place % 64;
}

/// Calls `visit` with the place of each set bit below `end`.
template <class Visit>
void for_each_bit(const std::uint64_t* bits, std::uint32_t end, Visit visit) {
  for (std::uint32_t first = 0; first < end; first += 64) {
    std::uint64_t word = bits[first / 64];
    if (end - first < 64) {
      word &= (std::uint64_t{1} << (end - first)) - 1;
    }
    for (; word != 0; word &= word - 1) {
      visit(first + std::countr_zero(word));
    }
  }
}

/// Some of the rows of one block.
class RowSet {
 public:
  static RowSet first(std::uint32_t count) {
    RowSet rows;
    std::fill_n(rows.words_.begin(), count / 64, ~std::uint64_t{0});
    if (count % 64 != 0) {
      rows.words_[count / 64] = (std::uint64_t{1} << count % 64) - 1;
    }
    return rows;
  }

  [[nodiscard]] bool has(std::uint32_t row) const { return has_bit(words_.data(), row); }
  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(simd::count_bits(words_)); }
  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }
  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(words_, [](std::uint64_t word) { return word == 0; });
  }

  /// The least row of a set that is not empty.
  [[nodiscard]] std::uint32_t front() const {
    const auto* word = std::ranges::find_if(words_, [](std::uint64_t bits) { return bits != 0; });
    return ((word - words_.begin()) * 64) + std::countr_zero(*word);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for_each_bit(words_.data(), max_block_rows, visit);
  }

  void add(std::uint32_t row) { set_bit(words_.data(), row); }

  /// Rows past the end of `bits` stay.
  void keep(std::span<const std::uint64_t> bits) {
    for (std::size_t word = 0; word < bits.size(); ++word) {
      words_[word] &= bits[word];
    }
  }

  /// Takes out the rows that have their bit set, and makes those the rows of `other`. Gives their number.
  std::uint32_t give(std::span<const std::uint64_t, max_block_rows / 64> bits, RowSet& other) {
    return static_cast<std::uint32_t>(simd::move_bits(words_, bits.data(), other.words_.data()));
  }

  void remove(const RowSet& rows) {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      words_[word] &= ~rows.words_[word];
    }
  }

 private:
  std::array<std::uint64_t, max_block_rows / 64> words_{};
};

}  // namespace millrace::splitindex
