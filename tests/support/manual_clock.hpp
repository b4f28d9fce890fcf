#pragma once

#include "base/clock.hpp"

namespace millrace::testing {

class ManualClock final : public Clock {
 public:
  [[nodiscard]] Time now() const override { return now_; }
  void advance(Duration time) { now_ += time; }

 private:
  Time now_ = std::chrono::sys_days(std::chrono::year(2024) / 3 / 1);
};

}  // namespace millrace::testing
