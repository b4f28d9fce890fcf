#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/clock.hpp"
#include "base/completion.hpp"

namespace millrace::storage::aws {

struct Credentials {
  std::string access_key;
  std::string secret_key;
  std::string session_token{};
  Time expiry = Time::max();
};

/// Keeps credentials fresh. It fetches on a thread of its own, ahead of their expiry, so that no request waits while
/// the old ones are good. Thread-safe.
class CredentialCache {
 public:
  using Fetch = std::function<Result<Credentials>()>;

  CredentialCache(Fetch fetch, const Clock& clock);

  /// Never blocks. `done` runs within the call, or after the next fetch.
  void get(Callback<Credentials> done);

  /// Drops credentials that a service has called expired, unless they have been replaced already.
  void reject(const Credentials& credentials);

 private:
  void refresh_on_demand(const std::stop_token& stop);

  Fetch fetch_;
  const Clock& clock_;
  std::mutex mutex_;
  std::condition_variable_any demand_;
  std::optional<Credentials> current_;
  Time next_refresh_;
  bool refreshing_ = false;
  std::vector<Callback<Credentials>> waiters_;
  std::jthread thread_;
};

}  // namespace millrace::storage::aws
