#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace millrace::splitindex {

class ColumnReader;
struct Picked;

/// Finds the strings that spell numbers, for the aggregations that count them as those.
class SpelledNumbers {
 public:
  /// Those of the strings that spell one. They are valid until the next call.
  Picked among(const Picked& strings);

  /// What they spell.
  [[nodiscard]] std::span<const double> numbers() const { return numbers_; }

 private:
  /// Infinity if it spells none.
  double number_at(const Picked& strings, std::uint32_t index);

  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> owners_;
  std::vector<std::uint32_t> indexes_;
  std::vector<double> numbers_;
  const ColumnReader* remembered_ = nullptr;
  std::vector<double> by_ordinal_;  ///< Of that column. NaN where it is not known yet.
};

}  // namespace millrace::splitindex
