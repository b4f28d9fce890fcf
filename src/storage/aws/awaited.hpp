#pragma once

#include <future>
#include <memory>
#include <utility>

#include "base/completion.hpp"

namespace millrace::storage::aws {

/// Lets a thread wait for the outcome of an asynchronous call. It waits even when it is dropped, so the call may
/// borrow whatever outlives it.
template <class T>
class Awaited {
 public:
  /// `start` takes the callback and makes the call.
  template <class Start>
  explicit Awaited(const Start& start) {
    const auto promise = std::make_shared<std::promise<Result<T>>>();
    outcome_ = promise->get_future();
    start([promise](Result<T> outcome) { promise->set_value(std::move(outcome)); });
  }
  Awaited(const Awaited&) = delete;
  Awaited& operator=(const Awaited&) = delete;

  ~Awaited() {
    if (outcome_.valid()) {
      outcome_.wait();
    }
  }

  Result<T> get() { return outcome_.get(); }

 private:
  std::future<Result<T>> outcome_;
};

}  // namespace millrace::storage::aws
