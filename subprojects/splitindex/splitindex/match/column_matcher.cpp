#include "splitindex/match/column_matcher.hpp"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace millrace::splitindex {
namespace {

constexpr std::uint32_t greatest_half = std::numeric_limits<std::uint32_t>::max();

class KeyRangeMatcher final : public ColumnMatcher {
 public:
  KeyRangeMatcher(ColumnReader& column, KeyRange keys) : ColumnMatcher(column), keys_(keys) {}

 private:
  [[nodiscard]] Verdict judge_values(const BlockEntry& entry) const override {
    if (entry.greatest < keys_.least || entry.least > keys_.greatest) {
      return Verdict::none;
    }
    return entry.least >= keys_.least && entry.greatest <= keys_.greatest ? Verdict::all : Verdict::some;
  }

  void match_values(const BlockEntry& entry, const RowSet& /*rows*/, std::span<std::uint64_t> bits) override {
    const Block& block = column_.block(entry);
    const auto first = block.first_offset_where([&](Key key) { return key >= keys_.least; });
    const auto end = block.first_offset_where([&](Key key) { return key > keys_.greatest; });
    if (!first || first == end) {
      return;
    }
    const std::uint64_t last = end ? *end - 1 : block.greatest_offset;
    if (block.is_narrow()) {
      simd::match_range(column_.codes_to_scan(entry), *first, last, bits.data());
      return;
    }
    simd::match_range(block.high.view(), *first >> 32, last >> 32, bits.data());
    keep_low_halves(block, *first >> 32, static_cast<std::uint32_t>(*first), greatest_half, bits);
    keep_low_halves(block, last >> 32, 0, static_cast<std::uint32_t>(last), bits);
  }

  /// Of the values with this high half, it keeps those whose low half is in the range.
  static void keep_low_halves(const Block& block, std::uint32_t high, std::uint32_t least, std::uint32_t greatest,
                              std::span<std::uint64_t> bits) {
    std::vector<std::uint64_t> has_high(bits.size());
    std::vector<std::uint64_t> has_low(bits.size());
    simd::match_range(block.high.view(), high, high, has_high.data());
    simd::match_range(block.codes.view(), least, greatest, has_low.data());
    for (std::size_t word = 0; word < bits.size(); ++word) {
      bits[word] &= ~has_high[word] | has_low[word];
    }
  }

  KeyRange keys_;
};

class AnyKeyMatcher final : public ColumnMatcher {
 public:
  AnyKeyMatcher(ColumnReader& column, std::vector<Key> keys) : ColumnMatcher(column), keys_(std::move(keys)) {}

 private:
  /// Up to this many offsets, a bit for each is cheaper than a search for each value.
  static constexpr std::uint64_t most_offsets_mapped = 1 << 22;

  [[nodiscard]] std::span<const Key> keys_within(const BlockEntry& entry) const {
    return {std::ranges::lower_bound(keys_, entry.least), std::ranges::upper_bound(keys_, entry.greatest)};
  }

  [[nodiscard]] Verdict judge_values(const BlockEntry& entry) const override {
    return keys_within(entry).empty() ? Verdict::none : Verdict::some;
  }

  void match_values(const BlockEntry& entry, const RowSet& /*rows*/, std::span<std::uint64_t> bits) override {
    const Block& block = column_.block(entry);
    const std::span<const Key> keys = keys_within(entry);
    if (block.greatest_offset >= most_offsets_mapped || keys.size() > block.size()) {
      for (std::uint32_t index = 0; index < block.size(); ++index) {
        if (std::ranges::binary_search(keys, block.key_at(index))) {
          set_bit(bits.data(), index);
        }
      }
      return;
    }
    std::vector<std::uint32_t> members((block.greatest_offset / 32) + 1);
    for (const Key wanted : keys) {
      for (auto offset = block.first_offset_where([&](Key key) { return key >= wanted; });
           offset && *offset <= block.greatest_offset && block.key_of(*offset) == wanted; ++*offset) {
        members[*offset / 32] |= 1U << *offset % 32;
      }
    }
    simd::match_members(block.codes.view(), members, bits.data());
  }

  std::vector<Key> keys_;
};

}  // namespace

Verdict ColumnMatcher::judge(std::uint32_t block) const {
  const BlockEntry* entry = column_.head().find(block);
  if (entry == nullptr) {
    return Verdict::none;
  }
  return std::min(judge_values(*entry), entry->covers_block ? Verdict::all : Verdict::some);
}

void ColumnMatcher::narrow(std::uint32_t block, RowSet& rows) {
  const BlockEntry& entry = *column_.head().find(block);
  const bool all_pass = judge_values(entry) == Verdict::all;
  absl::InlinedVector<std::uint64_t, max_block_rows / 64> bits((entry.value_count + 63) / 64,
                                                               all_pass ? ~std::uint64_t{0} : 0);
  if (!all_pass) {
    match_values(entry, rows, bits);
  }
  if (entry.is_dense()) {
    rows.keep(bits);
    return;
  }
  const Block& values = column_.block(entry);
  RowSet matches;
  for_each_bit(bits.data(), values.size(), [&](std::uint32_t index) { matches.add(values.row_of(index)); });
  rows.keep(matches.words());
}

MatcherPointer match_keys(ColumnReader& column, KeyRange keys) {
  return std::make_unique<KeyRangeMatcher>(column, keys);
}

MatcherPointer match_present(ColumnReader& column) {
  return match_keys(column, {});
}

MatcherPointer match_any_key(ColumnReader& column, std::vector<Key> keys) {
  if (keys.size() <= 1) {
    return keys.empty() ? nullptr : match_keys(column, {keys.front(), keys.front()});
  }
  return std::make_unique<AnyKeyMatcher>(column, std::move(keys));
}

}  // namespace millrace::splitindex
