#pragma once

// Finds the keys with the greatest counts in all parts, without adding up every key.

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

#include "splitindex/collect/bucket_collector.hpp"

namespace millrace::splitindex {

/// The greatest count that so many of the counts reach, or zero if there are fewer.
class Threshold {
 public:
  explicit Threshold(std::size_t rank) : rank_(rank) {}

  void add(std::uint64_t count) {
    if (count > value_) [[unlikely]] {
      greatest_.push(count);
      if (greatest_.size() > rank_) {
        greatest_.pop();
      }
      value_ = greatest_.size() < rank_ || rank_ == 0 ? 0 : greatest_.top();
    }
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::size_t rank_;
  std::uint64_t value_ = 0;
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> greatest_;
};

/// Whether the terms that are shown are those with the greatest counts.
inline bool shows_leaders(const TermsAggregation& terms) {
  return terms.order_by == TermsAggregation::OrderBy::count && terms.descending && !terms.includes;
}

/// Totals that include the `size` greatest, in no order.
std::vector<KeyTotal> leading_totals(Parts parts, std::size_t size);

/// In no order.
std::vector<KeyTotal> totals_of_at_least(std::uint64_t count, Parts parts);

}  // namespace millrace::splitindex
