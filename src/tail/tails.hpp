#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "tail/tail.hpp"

namespace millrace::tail {

inline constexpr std::size_t max_tails = 128;

/// The open tails of a node, and the thread that ticks them. It sleeps while there are none. Thread-safe.
class Tails {
 public:
  /// Keeps the tail until it is over. Fails as `unavailable` if there are `max_tails` already.
  Result<> add(Tail::Config config);

  /// Starts no more searches after it has returned.
  void stop();

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::shared_ptr<Tail>> tails_;
  std::jthread ticker_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace millrace::tail
