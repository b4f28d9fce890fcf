#include "splitindex/codec/variable_filter.hpp"

#include <algorithm>
#include <bit>

namespace millrace::splitindex {
namespace {

constexpr std::size_t least_bits_per_word = 12;  // About one block in 300 is read in vain,
constexpr std::size_t most_bits_per_word = 20;   // and one in 7,000.
constexpr unsigned probe_count = 8;

std::size_t bit_of(std::uint64_t hash, unsigned probe, std::size_t part_bytes) {
  const std::uint32_t position = static_cast<std::uint32_t>(hash >> 32) + (probe * static_cast<std::uint32_t>(hash));
  const std::uint32_t mixed = (position ^ position >> 15) * 0x2C1B3C6DU;
  return std::uint64_t{mixed} * (part_bytes * 8) >> 32;
}

/// Drops a hash if the last one with the same top bits equals it: nearly all repeats, with no branch to mispredict.
void drop_repeats(std::vector<std::uint64_t>& hashes) {
  const unsigned table_bits = std::min<unsigned>(std::bit_width(hashes.size()) + 1, 16);
  std::vector<std::uint64_t> last_seen(std::size_t{1} << table_bits, 1);
  last_seen[0] = ~std::uint64_t{0};  // Every slot starts with a hash that cannot land in it.
  std::size_t kept = 0;
  for (const std::uint64_t hash : hashes) {
    std::uint64_t& slot = last_seen[hash >> (64 - table_bits)];
    hashes[kept] = hash;
    kept += slot != hash ? 1 : 0;
    slot = hash;
  }
  hashes.resize(kept);
}

}  // namespace

bool filter_part_may_hold(std::string_view part, std::uint64_t hash) {
  for (unsigned probe = 0; probe < probe_count && !part.empty(); ++probe) {
    if (const std::size_t bit = bit_of(hash, probe, part.size()); (part[bit / 8] >> bit % 8 & 1) == 0) {
      return false;
    }
  }
  return !part.empty();
}

std::string build_filter(std::vector<std::uint64_t>& hashes, std::size_t variable_bytes) {
  drop_repeats(hashes);
  const std::size_t bits =
      std::clamp(variable_bytes, hashes.size() * least_bits_per_word, hashes.size() * most_bits_per_word);
  const std::size_t part_bytes = (bits + (8 * filter_part_count) - 1) / (8 * filter_part_count);
  std::string filter(part_bytes * filter_part_count, '\0');
  for (const std::uint64_t hash : hashes) {
    char* part = filter.data() + (filter_part_of(hash) * part_bytes);
    for (unsigned probe = 0; probe < probe_count; ++probe) {
      const std::size_t bit = bit_of(hash, probe, part_bytes);
      part[bit / 8] = static_cast<char>(part[bit / 8] | 1 << bit % 8);
    }
  }
  return filter;
}

}  // namespace millrace::splitindex
