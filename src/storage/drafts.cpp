#include "storage/drafts.hpp"

namespace millrace::storage {
namespace {

/// A draft that has waited for longer is not used, so that none is old enough to pass for the remains of a crash.
constexpr std::chrono::milliseconds longest_pause{100};

}  // namespace

Result<std::shared_ptr<ScratchFile>> Drafts::start() {
  const Time now = clock_.now();
  std::unique_lock lock(mutex_);
  const bool is_busy = std::chrono::abs(now - std::exchange(last_start_, now)) < longest_pause;
  const bool prepares = is_busy && !std::exchange(is_preparing_, true);
  std::shared_ptr<ScratchFile> prepared = std::exchange(prepared_, nullptr);
  lock.unlock();
  if (prepares) {
    io_.post([self = shared_from_this()] { self->prepare(); });
  }
  return is_busy && prepared ? prepared : create();
}

Result<std::shared_ptr<ScratchFile>> Drafts::create() {
  return ScratchFile::create(folder_ / randomness_.unique_id());
}

/// After a failure, the next put creates its own draft, and so learns the cause.
void Drafts::prepare() {
  std::shared_ptr<ScratchFile> draft = create().value_or(nullptr);
  const std::lock_guard lock(mutex_);
  prepared_ = std::move(draft);
  is_preparing_ = false;
}

}  // namespace millrace::storage
