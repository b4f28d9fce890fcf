#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "access/credentials_file.hpp"
#include "base/completion.hpp"
#include "base/log.hpp"

namespace millrace::access {

/// The credentials of a running node. A thread of its own follows their file, and checks passwords so that guessing
/// them can take no more than one core. Thread-safe.
class Keyring {
 public:
  /// `credentials` is what the file holds now, if it exists. `on_change` is called on the keyring's thread.
  Keyring(std::string path, const std::optional<Credentials>& credentials, const Log& log,
          std::function<void()> on_change);

  /// Whether there has been no file since the node started. Losing the file does not open a node.
  [[nodiscard]] bool is_open() const { return open_; }

  /// Null if no credential has this token.
  [[nodiscard]] CallerPointer find_token(std::string_view token) const;

  /// Gives null if the name or the password is wrong, and fails as `unavailable` if too many are waiting or the
  /// request is `abandoned`. `done` runs within this call if the password is remembered.
  void check_password(std::string name, std::string password, std::stop_token abandoned, Callback<CallerPointer> done);

  /// Whether the credential is still there, unchanged.
  [[nodiscard]] bool honours(const CallerPointer& caller) const;

  /// No callback runs on its thread after this returns.
  void stop() { thread_ = {}; }

 private:
  using Steady = std::chrono::steady_clock;

  struct Key {
    Credential credential;
    CallerPointer caller;
    bool is_password = false;
    std::string remembered = {};  ///< A quick hash of the password, once the slow one has vouched for it.
    Steady::time_point last_used = {};
  };

  struct Attempt {
    std::string name;
    std::string password;
    std::stop_token abandoned;
    Callback<CallerPointer> done;
  };

  void work(const std::stop_token& stop);
  void follow_file();
  bool adopt(const Credentials& credentials);
  CallerPointer recall(const std::string& name, const std::string& password);
  Result<CallerPointer> verify(const Attempt& attempt);

  const std::string path_;
  const Log& log_;
  const std::function<void()> on_change_;
  std::atomic<bool> open_;
  std::string last_failure_;  ///< So that a bad file is logged once.

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  std::map<std::string, Key> keys_;  ///< Only the keyring's thread adds or removes any.
  std::deque<Attempt> attempts_;
  std::jthread thread_;
};

}  // namespace millrace::access
