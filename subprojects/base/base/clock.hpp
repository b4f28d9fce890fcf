#pragma once

#include <chrono>

namespace millrace {

using Duration = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<Duration>;

/// The time of day, which may jump. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;

  [[nodiscard]] virtual Time now() const = 0;
};

class SystemClock final : public Clock {
 public:
  [[nodiscard]] Time now() const override { return std::chrono::system_clock::now(); }
};

}  // namespace millrace
