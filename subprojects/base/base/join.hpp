#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "base/completion.hpp"
#include "base/result.hpp"

namespace millrace {

/// Waits for a known number of outcomes from any threads, and passes them on in the order of their places, on the
/// thread that gives the last. With none to wait for, it does so at once.
template <class T = void>
class Join {
 public:
  using Done = std::function<void(std::vector<Result<T>>)>;

  Join(std::size_t count, Done done) : state_(std::make_shared<State>(count, std::move(done))) {
    if (count == 0) {
      state_->finish();
    }
  }

  /// Each place must be given its outcome once.
  [[nodiscard]] Callback<T> place(std::size_t place) const {
    return [state = state_, place](Result<T> outcome) {
      state->outcomes[place] = std::move(outcome);
      if (--state->missing == 0) {
        state->finish();
      }
    };
  }

 private:
  struct State {
    State(std::size_t count, Done done) : outcomes(count, fail(Error{})), missing(count), done(std::move(done)) {}

    void finish() { std::exchange(done, nullptr)(std::move(outcomes)); }

    std::vector<Result<T>> outcomes;
    std::atomic<std::size_t> missing;
    Done done;
  };

  std::shared_ptr<State> state_;
};

/// All the values, or else the first failure.
template <class T>
Result<std::vector<T>> all_values(std::vector<Result<T>> outcomes) {
  std::vector<T> values;
  values.reserve(outcomes.size());
  for (Result<T>& outcome : outcomes) {
    values.push_back(TRY(std::move(outcome)));
  }
  return values;
}

inline Result<> all_values(const std::vector<Result<>>& outcomes) {
  for (const Result<>& outcome : outcomes) {
    TRY(outcome);
  }
  return {};
}

}  // namespace millrace
