#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "base/clock.hpp"

namespace millrace::storage::aws {

/// Decides when a read is so slow that a second copy of it will likely finish first. Not thread-safe.
class Hedging {
 public:
  /// How long a read may take before it gets a copy: three times what reads of its size have lately taken.
  [[nodiscard]] Duration delay_for(std::uint64_t bytes) const {
    return std::chrono::duration_cast<Duration>(std::max<Seconds>(3 * median_, least_delay) * weight_of(bytes));
  }

  /// Whether a copy may be sent. Beyond a small reserve one read in twenty gets one, so that a store that is slow for
  /// all is not asked for more.
  bool take_allowance() {
    const bool is_allowed = credit_ >= reads_per_copy;
    credit_ -= is_allowed ? reads_per_copy : 0;
    return is_allowed;
  }

  /// Takes note of a read that has ended.
  void record(std::uint64_t bytes, Duration took) {
    // Equal steps up and down settle where half of the reads are slower.
    constexpr double step = 1.05;
    median_ *= took > median_ * weight_of(bytes) ? step : 1 / step;
    credit_ = std::min(credit_ + 1, most_credit);
  }

 private:
  using Seconds = std::chrono::duration<double>;

  static constexpr Duration least_delay = std::chrono::milliseconds(50);
  static constexpr int reads_per_copy = 20;
  static constexpr int most_credit = 10 * reads_per_copy;

  /// It assumes that 2 MiB take as long to come as the first byte does.
  static double weight_of(std::uint64_t bytes) { return 1 + (static_cast<double>(bytes) / (2 << 20)); }

  Seconds median_ = least_delay;
  int credit_ = most_credit;
};

}  // namespace millrace::storage::aws
