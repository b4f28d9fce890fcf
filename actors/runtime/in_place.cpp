#include "actors/runtime/in_place.hpp"

#include <absl/cleanup/cleanup.h>

#include <caf/resumable.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>
#include <deque>
#include <utility>

#include "actors/runtime/system.hpp"

namespace millrace::actors {
namespace {

using Job = std::pair<caf::resumable*, caf::execution_unit*>;

/// Null outside `run_in_place`.
thread_local std::deque<Job>* waiting = nullptr;

class InPlace final : public caf::execution_unit {
 public:
  using execution_unit::execution_unit;

  void exec_later(caf::resumable* actor) override {
    waiting != nullptr ? void(waiting->emplace_back(actor, this)) : system().scheduler().enqueue(actor);
  }
};

/// An actor that has more to do after its turn goes to the scheduler.
void run(caf::resumable* actor, caf::execution_unit* unit) {
  caf::scheduler::abstract_coordinator& scheduler = unit->system().scheduler();
  if (actor->resume(unit, scheduler.max_throughput()) == caf::resumable::resume_later) {
    scheduler.enqueue(actor);
  } else {
    intrusive_ptr_release(actor);
  }
}

}  // namespace

void run_in_place(const std::function<void()>& send) {
  if (is_running_in_place()) {
    send();
    return;
  }
  std::deque<Job> jobs;
  waiting = &jobs;
  const absl::Cleanup run_all = [&jobs] {
    for (; !jobs.empty(); jobs.pop_front()) {
      std::apply(run, jobs.front());
    }
    waiting = nullptr;
  };
  send();
}

bool is_running_in_place() {
  return waiting != nullptr;
}

std::unique_ptr<caf::execution_unit> make_in_place_unit(caf::actor_system& system) {
  return std::make_unique<InPlace>(&system);
}

caf::execution_unit* place_to_run(caf::actor_system& system) {
  return is_running_in_place() ? dynamic_cast<const SystemConfig&>(system.config()).in_place.get() : nullptr;
}

}  // namespace millrace::actors
