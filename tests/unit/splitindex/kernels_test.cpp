#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "splitindex/simd/arrays.hpp"
#include "splitindex/simd/packing.hpp"
#include "support/seeds.hpp"

namespace millrace::splitindex::simd {
namespace {

/// Runs a check with each instruction set that this processor has, on values of many ranges and counts.
template <class Check>
void for_each_target_and_input(Check check) {
  testing::Dice dice(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const std::uint32_t range : {1U, 7U, 32U, 33U, 1'000U, 1'025U, 4'000U, 8'100U, 70'000U}) {
      for (const std::size_t count : {1U, 16U, 47U, 2'049U, 8'192U}) {
        const auto base = static_cast<std::uint32_t>(dice.below(90));
        std::vector<std::uint32_t> values(count);
        std::ranges::generate(values, [&] { return base + dice.below(range); });
        INFO(hwy::TargetName(target), ": ", count, " values in a range of ", range);
        check(dice, values, base, range);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("packed values are found in a set of any size") {
  for_each_target_and_input([](testing::Dice& dice, const auto& values, std::uint32_t base, std::uint32_t range) {
    const unsigned width = std::bit_width(range);
    std::vector<std::uint32_t> words(packed_word_count(values.size(), width) + spare_words);
    pack(values, base, width, words.data());
    std::vector<std::uint32_t> members(((base + range) / 32) + 1);
    std::ranges::generate(members, [&] { return dice.below(std::uint64_t{1} << 32); });
    std::vector<std::uint64_t> bits((values.size() + 63) / 64);
    match_members({words.data(), values.size(), width, base}, members, bits.data());
    std::size_t wrong = 0;
    for (std::size_t place = 0; place < values.size(); ++place) {
      wrong += (bits[place / 64] >> place % 64 ^ members[values[place] / 32] >> values[place] % 32) & 1;
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("values are tallied whatever their range") {
  for_each_target_and_input([](testing::Dice& /*dice*/, const auto& values, std::uint32_t base, std::uint32_t range) {
    std::vector<std::uint32_t> counts(base + range, 1);
    std::vector<std::uint32_t> expected = counts;
    std::ranges::for_each(values, [&](std::uint32_t value) { ++expected[value]; });
    tally(values, counts.data());
    CHECK((counts == expected));
  });
}

}  // namespace
}  // namespace millrace::splitindex::simd
