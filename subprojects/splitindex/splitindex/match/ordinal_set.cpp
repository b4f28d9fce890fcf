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

void OrdinalSet::add(OrdinalRange range) {
  make_room();
  for (std::uint32_t ordinal = range.first; ordinal < range.end;) {
    if (ordinal % 32 == 0 && range.end - ordinal >= 32) {
      words_[ordinal / 32] = ~0U;
      ordinal += 32;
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
  const unsigned shift = column.mask_shift();
  std::uint32_t count = 0;
  for (std::uint32_t index = 0; index < words.size(); ++index) {
    if (std::uint32_t word = words[index]; word != 0) {
      least_ = count == 0 ? (index * 32) + std::countr_zero(word) : least_;
      greatest_ = (index * 32) + std::bit_width(word) - 1;
      count += std::popcount(word);
      for (; word != 0; word = shift >= 5 ? 0 : word & (word - 1)) {  // From there on, a word shares one bit.
        mask_ |= std::uint64_t{1} << (((index * 32) + std::countr_zero(word)) >> shift);
      }
    }
  }
  is_range_ = count == greatest_ - least_ + 1;
}

Verdict OrdinalTest::judge(const BlockEntry& entry) const {
  if ((entry.ordinal_mask & mask_) == 0 || entry.greatest < least_ || entry.least > greatest_) {
    return Verdict::none;
  }
  const bool has_all = (is_range_ && entry.least >= least_ && entry.greatest <= greatest_) ||
                       (mask_is_exact_ && (entry.ordinal_mask & ~mask_) == 0);
  return has_all ? Verdict::all : Verdict::some;
}

void OrdinalTest::match(const Block& block, std::span<std::uint64_t> bits) const {
  if (is_range_) {
    simd::match_range(block.codes.view(), least_, greatest_, bits.data());
  } else {
    simd::match_members(block.codes.view(), set_.words(), bits.data());
  }
}

}  // namespace millrace::splitindex
