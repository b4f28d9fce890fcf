#include "tail/tails.hpp"

#include <utility>

namespace millrace::tail {

Result<> Tails::add(Tail::Config config) {
  const auto tail = std::make_shared<Tail>(std::move(config));
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(tails_, std::mem_fn(&Tail::is_over));
    if (tails_.size() >= max_tails) {
      return fail(ErrorKind::unavailable, "the node has its limit of {} live tails", max_tails);
    }
    tails_.push_back(tail);
  }
  changed_.notify_one();
  tail->tick();
  return {};
}

void Tails::stop() {
  ticker_ = {};
  const std::scoped_lock lock(mutex_);
  tails_.clear();
}

void Tails::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !tails_.empty(); })) {
    if (changed_.wait_for(lock, stop, tick_interval, [&] { return stop.stop_requested(); })) {
      return;
    }
    std::erase_if(tails_, std::mem_fn(&Tail::is_over));
    const std::vector<std::shared_ptr<Tail>> open = tails_;
    lock.unlock();
    for (const std::shared_ptr<Tail>& tail : open) {
      tail->tick();
    }
    lock.lock();
  }
}

}  // namespace millrace::tail
