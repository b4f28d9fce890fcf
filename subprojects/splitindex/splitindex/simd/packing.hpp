#pragma once

// Bit-packed integers lie in 16 interleaved lanes of 32-bit words. Value i is the (i / 16)th of lane i % 16, and word w
// of a lane is at 16 * w + lane. So one shift and one mask give 16 values in order, at any vector width.

#include <cstddef>
#include <cstdint>
#include <span>

namespace millrace::splitindex::simd {

inline constexpr std::size_t group_size = 16;

constexpr std::size_t whole_groups(std::size_t count) {
  return (count + group_size - 1) / group_size * group_size;
}

constexpr std::size_t packed_word_count(std::size_t count, unsigned width) {
  return ((whole_groups(count) / group_size * width) + 31) / 32 * group_size;
}

/// The kernels touch this many words past the packed ones, to spare themselves a branch.
inline constexpr std::size_t spare_words = 2 * group_size;

struct Packed {
  const std::uint32_t* words = nullptr;
  std::size_t count = 0;
  unsigned width = 0;
  std::uint32_t base = 0;                 ///< Added to each value.
  const std::uint64_t* planes = nullptr;  ///< The same values in that form too, if they are at hand.
};

/// A *plane* has one bit of every value. A range is found in planes with an instruction for hundreds of values.
constexpr std::size_t plane_word_count(std::size_t count) {
  return (count + 63) / 64;
}

/// Writes a plane for each bit of the width, from the lowest, into zeroed words.
void cut_into_planes(const Packed& packed, std::uint64_t* planes);

/// Packs each value less `base` into zeroed words.
void pack(std::span<const std::uint32_t> values, std::uint32_t base, unsigned width, std::uint32_t* words);

/// Writes whole groups.
void unpack(const Packed& packed, std::uint32_t* values);

// These write a bit for each value, in whole groups: whether it lies in the range, or has its bit set in `members`.
void match_range(const Packed& packed, std::uint32_t least, std::uint32_t greatest, std::uint64_t* bits);
void match_members(const Packed& packed, std::span<const std::uint32_t> members, std::uint64_t* bits);

}  // namespace millrace::splitindex::simd
