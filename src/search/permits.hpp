#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace millrace::search {

using Deadline = std::chrono::steady_clock::time_point;

/// Leave to run one leaf search. It is given back when the last copy goes.
using Permit = std::shared_ptr<const void>;

/// Bounds how many leaf searches a node runs at once. One request may hold three quarters of the permits. A permit that
/// comes free goes to the waiting request that holds the fewest, and among those to the earliest deadline. Thread-safe.
/// Make it with `std::make_shared`.
class Permits : public std::enable_shared_from_this<Permits> {
 public:
  /// Runs on whichever thread frees a permit, so it must only hand the work on.
  using Start = std::function<void(Permit)>;

  /// What one request holds, for all its searches.
  class Holding {
    friend Permits;

    std::size_t count_ = 0;
  };
  using HoldingPointer = std::shared_ptr<Holding>;

  /// What one search waits for.
  class Share {
   public:
    /// With no holding, the search is a request of its own.
    explicit Share(Deadline deadline, HoldingPointer holding = nullptr)
        : deadline_(deadline), holding_(holding ? std::move(holding) : std::make_shared<Holding>()) {}

   private:
    friend Permits;

    [[nodiscard]] std::size_t& held() const { return holding_->count_; }

    Deadline deadline_;
    HoldingPointer holding_;
    std::deque<Start> waiting_;
    bool withdrawn_ = false;
  };
  using SharePointer = std::shared_ptr<Share>;

  explicit Permits(std::size_t count);

  void acquire(const SharePointer& share, Start start);

  /// Drops, uncalled, whatever the share waits for now or asks for later.
  void withdraw(const SharePointer& share);

 private:
  Permit issue(const SharePointer& share);
  void release(Share& share);

  const std::size_t most_per_request_;
  std::mutex mutex_;
  std::size_t free_;
  std::vector<SharePointer> queue_;  ///< The shares that wait, in order of arrival.
};

}  // namespace millrace::search
