#pragma once

// A packed array is a varint of its least value, a byte for the width in bits of the rest, and, unless that is zero,
// a blob of the words that `simd/packing.hpp` describes. Its length is stored elsewhere.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "splitindex/simd/packing.hpp"

namespace millrace::splitindex {

void put_packed(std::string& out, std::span<const std::uint32_t> values);

class PackedArray {
 public:
  PackedArray() = default;
  explicit PackedArray(std::span<const std::uint32_t> values);
  PackedArray(ByteReader& reader, std::size_t count);

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] unsigned width() const { return width_; }
  [[nodiscard]] bool is_all_zero() const { return width_ == 0 && base_ == 0; }
  [[nodiscard]] std::size_t memory_bytes() const { return words_.size() * sizeof words_[0]; }
  [[nodiscard]] simd::Packed view() const;

  std::uint32_t operator[](std::size_t index) const {
    if (width_ == 0) {
      return base_;
    }
    const std::size_t bit = index / simd::group_size * width_;
    const std::uint32_t* at = &words_[(bit / 32 * simd::group_size) + (index % simd::group_size)];
    std::uint64_t both = at[0];
    if ((bit % 32) + width_ > 32) {
      both |= std::uint64_t{at[simd::group_size]} << 32;
    }
    return base_ + static_cast<std::uint32_t>(both >> bit % 32 & ((std::uint64_t{1} << width_) - 1));
  }

  /// All the values, in `buffer`.
  std::span<std::uint32_t> unpack(std::vector<std::uint32_t>& buffer) const;

 private:
  std::vector<std::uint32_t> words_;
  std::uint32_t count_ = 0;
  std::uint32_t base_ = 0;
  std::uint8_t width_ = 0;
};

}  // namespace millrace::splitindex
