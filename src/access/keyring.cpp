#include "access/keyring.hpp"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "access/secret.hpp"
#include "base/catching.hpp"

namespace millrace::access {
namespace {

constexpr std::chrono::milliseconds file_period{500};
constexpr std::size_t max_waiting_attempts = 64;

/// Counted from a password's last use, so that a shipper never queues behind someone who is guessing.
constexpr std::chrono::minutes memory_span{5};

/// How a right password is remembered. The pepper is made on first use, since starting OpenSSL takes milliseconds.
std::string quick_hash_of(const std::string& password) {
  static const std::string pepper = make_token();
  return hash_token(pepper + password);
}

}  // namespace

Keyring::Keyring(std::string path, const std::optional<Credentials>& credentials, const Log& log,
                 std::function<void()> on_change)
    : path_(std::move(path)), log_(log), on_change_(std::move(on_change)), open_(!credentials) {
  adopt(credentials.value_or(Credentials()));
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

CallerPointer Keyring::find_token(std::string_view token) const {
  const std::string hash = hash_token(token);
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, key] : keys_) {
    if (same_hash(hash, key.credential.hash)) {
      return key.caller;
    }
  }
  return nullptr;
}

void Keyring::check_password(std::string name, std::string password, std::stop_token abandoned,
                             Callback<CallerPointer> done) {
  if (CallerPointer caller = recall(name, password)) {
    done(std::move(caller));
    return;
  }
  std::unique_lock lock(mutex_);
  if (attempts_.size() == max_waiting_attempts) {
    lock.unlock();
    done(fail(ErrorKind::unavailable, "{} passwords are waiting to be checked", max_waiting_attempts));
    return;
  }
  attempts_.push_back({std::move(name), std::move(password), std::move(abandoned), std::move(done)});
  wake_.notify_one();
}

bool Keyring::honours(const CallerPointer& caller) const {
  const std::scoped_lock lock(mutex_);
  const auto found = keys_.find(caller->name);
  return open_ || (found != keys_.end() && found->second.caller == caller);
}

void Keyring::work(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "keyring");
  Steady::time_point next_look = Steady::now() + file_period;
  while (!stop.stop_requested()) {
    if (Steady::now() >= next_look) {
      follow_file();
      next_look = Steady::now() + file_period;
    }
    std::unique_lock lock(mutex_);
    if (wake_.wait_until(lock, stop, next_look, [this] { return !attempts_.empty(); })) {
      const Attempt attempt = std::move(attempts_.front());
      attempts_.pop_front();
      lock.unlock();
      attempt.done(catching([&] { return verify(attempt); }));
    }
  }
}

/// A file that cannot be read admits nobody, since the change that broke it may have been meant to shut someone out.
void Keyring::follow_file() {
  const Result<std::optional<Credentials>> read = read_credentials(path_);
  if (read && !*read && open_) {
    return;
  }
  const std::string failure = read ? (*read ? "" : path_ + " has gone") : read.error().message;
  if (std::exchange(last_failure_, failure) != failure && !failure.empty()) {
    log_.error("credentials not read", {{"reason", failure}});
  }
  const Credentials credentials = failure.empty() ? **read : Credentials();
  const bool changed = adopt(credentials);
  if (open_.exchange(false) || changed) {
    log_.info("credentials changed", {{"count", credentials.size()}});
    on_change_();
  }
}

bool Keyring::adopt(const Credentials& credentials) {
  const std::scoped_lock lock(mutex_);
  bool changed = std::erase_if(keys_, [&](const auto& key) {
                   return !credentials.contains(key.first) || credentials.at(key.first) != key.second.credential;
                 }) > 0;
  for (const auto& [name, credential] : credentials) {
    if (!keys_.contains(name)) {
      keys_[name] = {credential, std::make_shared<const Caller>(*caller_of(name, credential)),
                     kind_of_hash(credential.hash) == SecretKind::password};
      changed = true;
    }
  }
  return changed;
}

CallerPointer Keyring::recall(const std::string& name, const std::string& password) {
  const std::string quick_hash = quick_hash_of(password);
  const Steady::time_point now = Steady::now();
  const std::scoped_lock lock(mutex_);
  const auto found = keys_.find(name);
  if (found == keys_.end() || !same_hash(quick_hash, found->second.remembered) ||
      now - found->second.last_used > memory_span) {
    return nullptr;
  }
  found->second.last_used = now;
  return found->second.caller;
}

Result<CallerPointer> Keyring::verify(const Attempt& attempt) {
  if (CallerPointer caller = recall(attempt.name, attempt.password)) {
    return caller;
  }
  if (attempt.abandoned.stop_requested()) {
    return fail(ErrorKind::unavailable, "the client left before its password was checked");
  }
  const auto found = keys_.find(attempt.name);
  if (found == keys_.end() || !found->second.is_password) {
    // The time taken must not tell which names have passwords.
    if (std::ranges::any_of(keys_, [](const auto& key) { return key.second.is_password; })) {
      hash_password(attempt.password);
    }
    return nullptr;
  }
  Key& key = found->second;
  if (!password_fits(attempt.password, key.credential.hash)) {
    return nullptr;
  }
  const std::scoped_lock lock(mutex_);
  key.remembered = quick_hash_of(attempt.password);
  key.last_used = Steady::now();
  return key.caller;
}

}  // namespace millrace::access
