#pragma once

// Waking a thread takes longer than most handlers do, and a small search or write would wake six. So the few senders
// that can spare the time run the receivers themselves.

#include <caf/fwd.hpp>
#include <functional>
#include <memory>

#include "base/executor.hpp"

namespace millrace::actors {

/// Calls `send`, and then runs on this thread the actors that it has started or woken, and those that they do in turn.
/// The caller must hold no lock that their handlers take.
void run_in_place(const std::function<void()>& send);

[[nodiscard]] bool is_running_in_place();

/// For jobs as short as a handler. One that is posted within `run_in_place` takes its turn with the actors there.
class InPlaceExecutor final : public Executor {
 public:
  explicit InPlaceExecutor(Executor& otherwise) : otherwise_(otherwise) {}

  void post(std::function<void()> job) override;

 private:
  Executor& otherwise_;
};

std::unique_ptr<caf::execution_unit> make_in_place_unit(caf::actor_system& system);

/// Where an actor that is started or woken now is to run. Null for the scheduler's threads.
caf::execution_unit* place_to_run(caf::actor_system& system);

}  // namespace millrace::actors
