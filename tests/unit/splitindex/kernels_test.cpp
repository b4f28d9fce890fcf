#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <set>
#include <vector>

#include "splitindex/codec/prose.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/simd/arrays.hpp"
#include "splitindex/simd/find.hpp"
#include "splitindex/simd/packing.hpp"
#include "splitindex/text/words.hpp"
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
      for (const std::size_t count : {1U, 16U, 47U, 2'049U, 8'192U, 8'900U}) {
        const auto base = static_cast<std::uint32_t>(dice.below(90));
        std::vector<std::uint32_t> values(count);
        std::ranges::generate(values, [&] { return base + dice.below(range); });
        std::ranges::sort(std::span(values).first(count / 2));  // Kernels take short cuts where values are in order.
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

TEST_CASE("packed values are found in a range, wherever it lies among them") {
  for_each_target_and_input([](testing::Dice& dice, const auto& values, std::uint32_t base, std::uint32_t range) {
    for (const unsigned width : {static_cast<unsigned>(std::bit_width(range - 1)), 31U, 32U}) {
      std::vector<std::uint32_t> words(packed_word_count(values.size(), width) + spare_words);
      pack(values, base, width, words.data());
      Packed packed{words.data(), values.size(), width, base};
      std::vector<std::uint64_t> planes(width * plane_word_count(values.size()));
      cut_into_planes(packed, planes.data());
      const std::uint32_t some = dice.pick(values);
      const std::set<std::uint32_t> edges = {0, base / 2, base, some, some + 1, base + range, ~0U};
      const std::array<const std::uint64_t*, 2> forms = {nullptr, planes.data()};
      for (const auto [least, greatest, form] : std::views::cartesian_product(edges, edges, forms)) {
        packed.planes = form;
        const std::string asked =
            fmt::format("{} bits, from {} to {}, in planes: {}", width, least, greatest, form != nullptr);
        std::vector<std::uint64_t> bits((values.size() + 63) / 64, 0x5555'5555'5555'5555);
        match_range(packed, least, greatest, bits.data());
        std::size_t wrong = 0;
        for (std::size_t place = 0; place < values.size(); ++place) {
          const bool is_within = values[place] >= least && values[place] <= greatest;
          wrong += (bits[place / 64] >> place % 64 & 1) == static_cast<std::uint64_t>(is_within) ? 0 : 1;
        }
        CHECK_MESSAGE(wrong == 0, asked);
      }
    }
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

TEST_CASE("wanted bits are moved and counted, and the others stay") {
  for_each_target_and_input([](testing::Dice& dice, const auto& values, auto /*base*/, auto /*range*/) {
    const auto random_words = [&] {
      std::vector<std::uint64_t> words(values.size() % 131);
      std::ranges::generate(words, [&] { return dice.below(~std::uint64_t{0}); });
      return words;
    };
    const std::vector<std::uint64_t> before = random_words();
    const std::vector<std::uint64_t> wanted = random_words();
    std::vector<std::uint64_t> from = before;
    std::vector<std::uint64_t> moved = random_words();
    const std::size_t count = move_bits(from, wanted.data(), moved.data());
    std::size_t expected = 0;
    for (std::size_t word = 0; word < before.size(); ++word) {
      REQUIRE(moved[word] == (before[word] & wanted[word]));
      REQUIRE(from[word] == (before[word] & ~wanted[word]));
      expected += std::popcount(moved[word]);
    }
    CHECK(count == expected);
  });
}

TEST_CASE("set bits are listed in order") {
  for_each_target_and_input([](testing::Dice& /*dice*/, const auto& values, auto /*base*/, auto /*range*/) {
    const std::set<std::uint32_t> expected(values.begin(), values.end());
    std::vector<std::uint64_t> bits((*expected.rbegin() / 64) + 1);
    std::ranges::for_each(values, [&](std::uint32_t value) { bits[value / 64] |= std::uint64_t{1} << value % 64; });
    std::vector<std::uint32_t> places(expected.size() + 16);
    places.resize(list_bits(bits, places.data()));
    CHECK(std::ranges::equal(places, expected));
  });
}

TEST_CASE("codes of every size come back as they were written") {
  for_each_target_and_input([](testing::Dice& dice, auto values, std::uint32_t /*base*/, std::uint32_t /*range*/) {
    std::ranges::for_each(values, [&](std::uint32_t& value) { value = (value << dice.below(12)) % max_tokens; });
    ByteBuffer coded;
    append_codes(values, coded);
    CodeReader reader;
    CHECK(std::ranges::equal(reader.read(coded.view(), max_tokens), values));
    CHECK_THROWS_AS(reader.read(coded.view(), std::ranges::max(values)), Failure);
  });
}

TEST_CASE("a filter of up to eight pairs finds just those") {
  for_each_target_and_input([](testing::Dice& dice, const auto& /*values*/, auto /*base*/, auto /*range*/) {
    std::string bytes(PairFilter::places + 1, ' ');
    std::ranges::generate(bytes, [&] { return dice.one_of({'a', 'b', 'q', '\xE1', '\0'}); });
    PairFilter filter;
    filter.add('a', '\xE1');
    filter.add('q', std::nullopt);
    std::uint64_t expected = 0;
    for (std::size_t at = 0; at < PairFilter::places; ++at) {
      expected |= std::uint64_t{bytes.substr(at, 2) == "a\xE1" || bytes[at] == 'q'} << at;
    }
    CHECK(filter.find(bytes.data()) == expected);
  });
}

TEST_CASE("the words of ASCII text start where a cursor finds them") {
  for_each_target_and_input([](testing::Dice& dice, const auto& values, auto /*base*/, auto /*range*/) {
    std::string text(values.size(), ' ');
    std::ranges::generate(text, [&] { return dice.one_in(20) ? '\xFF' : static_cast<char>(dice.below(128)); });
    std::vector<std::uint32_t> expected;
    for (WordCursor cursor(text); !cursor.next().empty();) {
      expected.push_back(cursor.start());
    }
    std::vector<std::uint32_t> starts(text.size());
    starts.resize(ascii_word_starts(text, starts.data()).value());
    CHECK((starts == expected));
    starts.resize(text.size() + 2);
    CHECK_FALSE(ascii_word_starts(text + "é", starts.data()).has_value());
  });
}

}  // namespace
}  // namespace millrace::splitindex::simd
