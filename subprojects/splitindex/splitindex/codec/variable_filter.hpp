#pragma once

// Each block has a Bloom filter of its variables, in 32 equal parts. A word's hash picks one part, and sets eight bits
// there. The file keeps part 0 of all blocks in one page, then part 1, and so on, so a look-up reads one page.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::splitindex {

inline constexpr std::size_t filter_part_count = 32;

constexpr std::size_t filter_part_of(std::uint64_t hash) {
  return hash % filter_part_count;
}

bool filter_part_may_hold(std::string_view part, std::uint64_t hash);

/// One block's parts, end to end. It drops the repeats from `hashes`. Long variables take long to search in vain, so
/// within limits it has a bit for each byte that they are stored in.
std::string build_filter(std::vector<std::uint64_t>& hashes, std::size_t variable_bytes);

}  // namespace millrace::splitindex
