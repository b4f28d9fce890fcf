#include "http/stream.hpp"

#include <utility>

namespace millrace::http {

void Stream::write(std::string_view piece) {
  const std::scoped_lock lock(mutex_);
  if (!finished_ && !piece.empty()) {
    queued_.append(piece);
    wake_reader();
  }
}

std::size_t Stream::unsent() const {
  const std::scoped_lock lock(mutex_);
  return queued_.size() + taken_;
}

void Stream::when_drained(std::function<void()> drained) {
  std::unique_lock lock(mutex_);
  if (closed_.stop_requested()) {
    return;
  }
  if (queued_.size() + taken_ > 0) {
    drained_.swap(drained);
    return;
  }
  lock.unlock();
  drained();
}

void Stream::finish() {
  const std::scoped_lock lock(mutex_);
  finished_ = true;
  wake_reader();
}

std::optional<std::string> Stream::take(std::function<void()> wake) {
  std::unique_lock lock(mutex_);
  taken_ = queued_.size();
  if (!queued_.empty()) {
    return std::exchange(queued_, {});
  }
  const bool finished = finished_;
  if (!finished) {
    wake_.swap(wake);
  }
  const std::function<void()> drained = std::exchange(drained_, nullptr);
  lock.unlock();
  if (drained) {
    drained();
  }
  return finished ? std::optional(std::string()) : std::nullopt;
}

void Stream::close() {
  closed_.request_stop();
  std::function<void()> dropped;  // After the lock, since what it holds may use the stream as it goes.
  const std::scoped_lock lock(mutex_);
  finished_ = true;
  wake_ = nullptr;
  dropped.swap(drained_);
}

void Stream::wake_reader() {
  if (wake_) {
    std::exchange(wake_, nullptr)();
  }
}

}  // namespace millrace::http
