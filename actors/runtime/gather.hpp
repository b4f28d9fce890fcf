#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "actors/runtime/messaging.hpp"
#include "base/completion.hpp"

namespace millrace::actors {

/// Collects one reply from each of a number of workers, in the workers' order whoever answers first. `done` runs once
/// in the gathering actor: with all the replies, or with the first failure. With no workers it runs at once.
template <class Reply>
class Gather {
 public:
  Gather(Self self, std::size_t count, Callback<std::vector<Reply>> done)
      : self_(self), state_(std::make_shared<State>(std::vector<Reply>(count), count, std::move(done))) {
    state_->finish_if_full();
  }

  /// What a worker replies through, from any thread. A worker that dies drops it, which counts as a failure.
  [[nodiscard]] Completion<Reply> reply_slot(std::size_t worker) const {
    auto fill = [state = state_, worker](Result<Reply> reply) { state->fill(worker, std::move(reply)); };
    return {self_.callback(std::move(fill)), {ErrorKind::internal, "a worker stopped without a reply"}};
  }

 private:
  struct State {
    std::vector<Reply> replies;
    std::size_t missing = 0;
    Callback<std::vector<Reply>> done;

    void fill(std::size_t worker, Result<Reply> reply) {
      if (done && !reply) {
        std::exchange(done, nullptr)(fail(std::move(reply.error())));
      } else if (done) {
        replies[worker] = std::move(*reply);
        --missing;
        finish_if_full();
      }
    }

    void finish_if_full() {
      if (missing == 0) {
        std::exchange(done, nullptr)(std::move(replies));
      }
    }
  };

  Self self_;
  std::shared_ptr<State> state_;
};

/// Like `Self::after`, for an actor that is likely to stop first: its timer is freed when it does.
void at_deadline(Self self, std::chrono::steady_clock::time_point deadline, Continuation continuation);

}  // namespace millrace::actors
