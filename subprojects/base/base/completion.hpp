#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "base/result.hpp"

namespace millrace {

template <class T = void>
using Callback = std::function<void(Result<T>)>;

/// A callback that is called exactly once. If the last copy goes before anyone has given an outcome, as when the actor
/// that held it dies, the callback gets the fallback error. One thread at a time may use the copies.
template <class T = void>
class Completion {
 public:
  Completion() = default;
  Completion(Callback<T> callback, Error fallback)
      : pending_(std::make_shared<Pending>(std::move(callback), std::move(fallback))) {}

  void set_fallback(Error fallback) const { pending_->fallback = std::move(fallback); }

  void operator()(Result<T> outcome) const { pending_->complete(std::move(outcome)); }

 private:
  struct Pending {
    Pending(Callback<T> callback, Error fallback) : callback(std::move(callback)), fallback(std::move(fallback)) {}
    Pending(const Pending&) = delete;
    Pending& operator=(const Pending&) = delete;
    ~Pending() { complete(fail(std::move(fallback))); }

    void complete(Result<T> outcome) {
      if (const Callback<T> once = std::exchange(callback, nullptr)) {
        once(std::move(outcome));
      }
    }

    Callback<T> callback;
    Error fallback;
  };

  std::shared_ptr<Pending> pending_;
};

}  // namespace millrace
