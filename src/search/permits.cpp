#include "search/permits.hpp"

#include <algorithm>
#include <utility>

namespace millrace::search {

Permits::Permits(std::size_t count) : most_per_request_(std::max<std::size_t>(1, count * 3 / 4)), free_(count) {}

void Permits::acquire(const SharePointer& share, Start start) {
  std::unique_lock lock(mutex_);
  if (share->withdrawn_) {
    return;
  }
  if (free_ == 0 || share->held() == most_per_request_) {
    if (share->waiting_.empty()) {
      queue_.push_back(share);
    }
    share->waiting_.push_back(std::move(start));
    return;
  }
  Permit permit = issue(share);
  lock.unlock();
  start(std::move(permit));
}

void Permits::withdraw(const SharePointer& share) {
  std::unique_lock lock(mutex_);
  share->withdrawn_ = true;
  if (share->waiting_.empty()) {
    return;
  }
  const std::deque<Start> dropped_on_return = std::exchange(share->waiting_, {});
  std::erase(queue_, share);
  lock.unlock();
}

Permit Permits::issue(const SharePointer& share) {
  --free_;
  ++share->held();
  return {share.get(), [permits = shared_from_this(), share](const void*) { permits->release(*share); }};
}

void Permits::release(Share& share) {
  std::unique_lock lock(mutex_);
  ++free_;
  --share.held();
  const auto next = std::ranges::min_element(
      queue_, {}, [](const SharePointer& waiter) { return std::pair(waiter->held(), waiter->deadline_); });
  if (next == queue_.end() || (*next)->held() == most_per_request_) {
    return;
  }
  Permit permit = issue(*next);
  const Start start = std::move((*next)->waiting_.front());
  (*next)->waiting_.pop_front();
  if ((*next)->waiting_.empty()) {
    queue_.erase(next);
  }
  lock.unlock();
  start(std::move(permit));
}

}  // namespace millrace::search
