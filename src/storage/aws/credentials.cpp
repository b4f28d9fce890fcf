#include "storage/aws/credentials.hpp"

#include <algorithm>
#include <utility>

namespace millrace::storage::aws {
namespace {

constexpr Duration refresh_lead = std::chrono::minutes(5);
constexpr Duration least_refresh_interval = std::chrono::seconds(10);

}  // namespace

CredentialCache::CredentialCache(Fetch fetch, const Clock& clock)
    : fetch_(std::move(fetch)),
      clock_(clock),
      thread_([this](const std::stop_token& stop) { refresh_on_demand(stop); }) {}

void CredentialCache::get(Callback<Credentials> done) {
  std::unique_lock lock(mutex_);
  const Time now = clock_.now();
  const bool usable = current_ && now < current_->expiry;
  if (!usable || now >= next_refresh_) {
    refreshing_ = true;
    demand_.notify_one();
  }
  if (!usable) {
    waiters_.push_back(std::move(done));
    return;
  }
  Credentials credentials = *current_;
  lock.unlock();
  done(std::move(credentials));
}

void CredentialCache::reject(const Credentials& credentials) {
  const std::lock_guard lock(mutex_);
  if (current_ && current_->session_token == credentials.session_token) {
    current_.reset();
  }
}

void CredentialCache::refresh_on_demand(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (demand_.wait(lock, stop, [this] { return refreshing_; })) {
    lock.unlock();
    const Result<Credentials> fetched = fetch_();
    lock.lock();
    next_refresh_ = clock_.now() + least_refresh_interval;
    if (fetched) {
      current_ = *fetched;
      next_refresh_ = std::max(next_refresh_, fetched->expiry - refresh_lead);
    }
    refreshing_ = false;
    const std::vector<Callback<Credentials>> waiters = std::exchange(waiters_, {});
    lock.unlock();
    for (const Callback<Credentials>& waiter : waiters) {
      waiter(fetched);
    }
    lock.lock();
  }
}

}  // namespace millrace::storage::aws
