#pragma once

#include <functional>

namespace millrace {

/// Somewhere to run jobs. Thread-safe.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Starts jobs in the order given, never within this call. A job must not throw.
  virtual void post(std::function<void()> job) = 0;
};

}  // namespace millrace
