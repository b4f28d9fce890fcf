#include "base/heap.hpp"

#include <atomic>
#include <limits>
#include <utility>

namespace millrace::heap {
namespace {

constexpr std::int64_t light_work_bytes = 4 << 20;

constinit std::atomic<std::int64_t> total_bytes = 0;
constinit std::atomic<std::int64_t> limit_bytes = std::numeric_limits<std::int64_t>::max();
constinit thread_local Watch* current_watch = nullptr;

}  // namespace

void detail::report() noexcept {
  const std::int64_t bytes = std::exchange(unreported_bytes, 0);
  const std::int64_t total = total_bytes += bytes;
  Watch* watch = current_watch;
  if (watch == nullptr || watch->stopped_at_) {
    return;
  }
  watch->growth_ += bytes;
  if (watch->growth_ > light_work_bytes && total > limit_bytes) {
    watch->stopped_at_ = watch->growth_;
    watch->stop_.request_stop();
  }
}

void set_limit(std::size_t bytes) {
  limit_bytes = static_cast<std::int64_t>(bytes);
}

Watch::Watch(const std::stop_token& other_reason)
    : forward_(other_reason, Forward{*this}), outer_(std::exchange(current_watch, this)) {}

Watch::~Watch() {
  current_watch = outer_;
}

std::optional<Error> Watch::complaint() const {
  if (!stopped_at_) {
    return std::nullopt;
  }
  if (*stopped_at_ > limit_bytes / 4) {
    return Error{ErrorKind::too_large, "the request needs more than the node's [memory] setting allows"};
  }
  return Error{ErrorKind::unavailable, "other work is using all that the node's [memory] setting allows"};
}

}  // namespace millrace::heap
