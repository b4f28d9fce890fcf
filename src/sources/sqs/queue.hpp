#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace millrace::sources {

struct QueueMessage {
  std::string id;
  std::string receipt;  ///< Names this delivery.
  std::string body;
};

/// A queue that delivers each message at least once, in any order. Calls block.
class Queue {
 public:
  virtual ~Queue() = default;

  /// Waits no longer than `wait` for a few messages, and hides them from other receivers for a while.
  virtual Result<std::vector<QueueMessage>> receive(std::chrono::seconds wait, std::chrono::seconds hidden_for) = 0;

  /// Hides messages for this long from now. A failure may leave any of them as they were.
  virtual Result<> hide(std::span<const std::string> receipts, std::chrono::seconds hidden_for) = 0;

  /// A failure may leave any of them in the queue.
  virtual Result<> remove(std::span<const std::string> receipts) = 0;
};

}  // namespace millrace::sources
