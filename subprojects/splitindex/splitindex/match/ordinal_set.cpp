#include "splitindex/match/ordinal_set.hpp"

#include <algorithm>
#include <utility>

namespace millrace::splitindex {

OrdinalSet OrdinalSet::all(std::uint32_t dictionary_size) {
  OrdinalSet set(dictionary_size);
  set.add(OrdinalRange{0, dictionary_size});
  return set;
}

bool OrdinalSet::empty() const {
  return std::ranges::all_of(words_, [](std::uint32_t word) { return word == 0; });
}

std::uint32_t OrdinalSet::count() const {
  return std::ranges::fold_left(words_, 0U, [](auto sum, std::uint32_t word) { return sum + std::popcount(word); });
}

std::uint64_t OrdinalSet::bits_from(std::uint32_t first) const {
  const auto word = [&](std::size_t after) -> std::uint64_t {
    return (first / 32) + after < words_.size() ? words_[(first / 32) + after] : 0;
  };
  const unsigned shift = first % 32;
  return (word(1) << 32 | word(0)) >> shift | word(2) << 32 << (32 - shift);
}

void OrdinalSet::add(OrdinalRange range) {
  make_room();
  for (std::uint32_t ordinal = range.first; ordinal < range.end;) {
    if (const std::uint32_t words = (range.end - ordinal) / 32; ordinal % 32 == 0 && words > 0) {
      std::fill_n(&words_[ordinal / 32], words, ~0U);
      ordinal += words * 32;
    } else {
      add(ordinal++);
    }
  }
}

void OrdinalSet::add(const OrdinalSet& other) {
  make_room();
  for (std::size_t index = 0; index < other.words_.size(); ++index) {
    words_[index] |= other.words_[index];
  }
}

void OrdinalSet::keep(const OrdinalSet& other) {
  words_.resize(std::min(words_.size(), other.words_.size()));
  for (std::size_t index = 0; index < words_.size(); ++index) {
    words_[index] &= other.words_[index];
  }
}

void OrdinalSet::remove(const OrdinalSet& other) {
  for (std::size_t index = 0; index < std::min(words_.size(), other.words_.size()); ++index) {
    words_[index] &= ~other.words_[index];
  }
}

OrdinalTest::OrdinalTest(OrdinalSet set, const ColumnHead& column)
    : set_(std::move(set)), mask_is_exact_(column.mask_shift() == 0) {
  const std::span<const std::uint32_t> words = set_.words();
  const auto is_used = [](std::uint32_t word) { return word != 0; };
  const std::size_t first = std::ranges::find_if(words, is_used) - words.begin();
  if (first == words.size()) {
    return;
  }
  const std::size_t last = std::ranges::find_last_if(words, is_used).begin() - words.begin();
  least_ = (first * 32) + std::countr_zero(words[first]);
  greatest_ = (last * 32) + std::bit_width(words[last]) - 1;
  is_range_ = set_.count() == greatest_ - least_ + 1;
  const unsigned shift = column.mask_shift();
  for (std::uint64_t ordinal = least_; ordinal <= greatest_;) {
    if (const std::uint32_t rest = words[ordinal / 32] >> ordinal % 32; rest == 0) {
      ordinal = (ordinal | 31) + 1;
    } else {
      const std::uint64_t part = (ordinal + std::countr_zero(rest)) >> shift;
      mask_ |= std::uint64_t{1} << part;
      ordinal = (part + 1) << shift;
    }
  }
}

Verdict OrdinalTest::judge(const BlockEntry& entry) const {
  if ((entry.ordinal_mask & mask_) == 0 || entry.greatest < least_ || entry.least > greatest_) {
    return Verdict::none;
  }
  const bool has_all = (is_range_ && entry.least >= least_ && entry.greatest <= greatest_) ||
                       (mask_is_exact_ && (entry.ordinal_mask & ~mask_) == 0);
  return has_all ? Verdict::all : Verdict::some;
}

void OrdinalTest::match(ColumnReader& column, const BlockEntry& entry, std::span<std::uint64_t> bits) const {
  if (column.head().is_prose()) {
    for (std::uint32_t word = 0; word < bits.size(); ++word) {
      bits[word] = set_.bits_from(ordinals_of(entry).first + (word * 64));
    }
  } else if (is_range_) {
    simd::match_range(column.codes_to_scan(entry), least_, greatest_, bits.data());
  } else {
    simd::match_members(column.block(entry).codes.view(), set_.words(), bits.data());
  }
}

}  // namespace millrace::splitindex
