// Reads lines of JSON, and prints what one core needs to parse them, to read memory, and to scan a packed column.

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <iterator>
#include <limits>
#include <vector>

#include "splitindex/codec/column_head.hpp"
#include "splitindex/codec/packed_array.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {
namespace {

/// The best of five. `work` gives a figure that depends on all of it.
template <class Work>
void report(std::string_view name, std::size_t bytes, Work work) {
  double best = std::numeric_limits<double>::infinity();
  std::uint64_t outcome = 0;
  for (int turn = 0; turn < 5; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    outcome = work();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  fmt::print("{}: {:.3f} s/GB, {:.1f} GB/s ({})\n", name, best / bytes * 1e9, bytes / best / 1e9, outcome);
}

void parse(const simdjson::padded_string& lines) {
  simdjson::dom::parser parser;
  report("parsing JSON", lines.size(), [&] {
    std::uint64_t members = 0;
    for (const auto& document : parser.parse_many(lines).value()) {
      members += document.get_object().size();
    }
    return members;
  });
}

void scan() {
  constexpr std::size_t bytes = 512 << 20;
  const std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t), 1);
  report("reading memory", bytes, [&] { return simd::count_bits(words); });

  std::vector<std::uint32_t> values(max_block_rows);
  std::ranges::generate(values, [next = 1U]() mutable { return (next *= 2'654'435'761U) >> 12; });
  const PackedArray block(values);
  const std::vector<PackedArray> column(bytes / block.memory_bytes(), block);
  report("a range over a column of 20 bits", bytes, [&] {
    std::array<std::uint64_t, max_block_rows / 64> bits{};
    std::uint64_t matches = 0;
    for (const PackedArray& each : column) {
      simd::match_range(each.view(), 1 << 18, 1 << 19, bits.data());
      matches += simd::count_bits(bits);
    }
    return matches;
  });
}

}  // namespace
}  // namespace millrace::splitindex

int main() {
  std::ios::sync_with_stdio(false);
  millrace::splitindex::parse(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  millrace::splitindex::scan();
}
