#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "splitindex/file/column_reader.hpp"
#include "splitindex/verdict.hpp"

namespace millrace::splitindex {

/// Some of the entries of a dictionary.
class OrdinalSet {
 public:
  explicit OrdinalSet(std::uint32_t dictionary_size) : size_(dictionary_size) {}

  static OrdinalSet all(std::uint32_t dictionary_size);

  [[nodiscard]] bool empty() const;
  [[nodiscard]] std::uint32_t count() const;
  [[nodiscard]] bool has(std::uint32_t ordinal) const {
    return ordinal / 32 < words_.size() && (words_[ordinal / 32] >> ordinal % 32 & 1) != 0;
  }
  [[nodiscard]] std::span<const std::uint32_t> words() const { return words_; }

  /// A bit for each of the 64 ordinals from `first` on.
  [[nodiscard]] std::uint64_t bits_from(std::uint32_t first) const;

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t index = 0; index < words_.size(); ++index) {
      for (std::uint32_t word = words_[index]; word != 0; word &= word - 1) {
        visit((index * 32) + std::countr_zero(word));
      }
    }
  }

  void add(std::uint32_t ordinal) {
    make_room();
    words_[ordinal / 32] |= 1U << ordinal % 32;
  }

  void add(OrdinalRange range);
  void add(const OrdinalSet& other);
  void keep(const OrdinalSet& other);
  void remove(const OrdinalSet& other);

 private:
  void make_room() {
    if (words_.empty()) {
      words_.resize((size_ / 32) + 1);
    }
  }

  std::uint32_t size_;
  std::vector<std::uint32_t> words_;  ///< None until the first ordinal is added.
};

/// Finds the values of a string column whose entries are in a set.
class OrdinalTest {
 public:
  OrdinalTest(OrdinalSet set, const ColumnHead& column);

  [[nodiscard]] bool empty() const { return mask_ == 0; }
  [[nodiscard]] const OrdinalSet& set() const { return set_; }
  [[nodiscard]] Verdict judge(const BlockEntry& entry) const;
  /// Writes a bit for each value.
  void match(ColumnReader& column, const BlockEntry& entry, std::span<std::uint64_t> bits) const;

 private:
  OrdinalSet set_;
  std::uint32_t least_ = 0;
  std::uint32_t greatest_ = 0;
  bool is_range_ = false;
  std::uint64_t mask_ = 0;  ///< As in `BlockEntry`.
  bool mask_is_exact_;
};

}  // namespace millrace::splitindex
