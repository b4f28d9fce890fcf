#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "base/executor.hpp"

namespace millrace::testing {

/// Keeps jobs until the test runs them, in whatever order it likes.
class ManualExecutor final : public Executor {
 public:
  void post(std::function<void()> job) override { jobs_.push_back(std::move(job)); }

  [[nodiscard]] std::size_t pending() const { return jobs_.size(); }

  /// Runs the job at this place in the queue.
  void run_one(std::size_t place = 0) {
    const std::function<void()> job = std::move(jobs_.at(place));
    jobs_.erase(jobs_.begin() + static_cast<std::ptrdiff_t>(place));
    job();
  }

  void run_all() {
    while (pending() > 0) {
      run_one();
    }
  }

  void drop_all() { std::exchange(jobs_, {}); }

  /// A fixture does not run the jobs of an executor that is held.
  bool held = false;

 private:
  std::deque<std::function<void()>> jobs_;
};

}  // namespace millrace::testing
