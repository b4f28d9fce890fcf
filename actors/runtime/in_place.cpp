#include "actors/runtime/in_place.hpp"

#include <absl/cleanup/cleanup.h>

#include <caf/resumable.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>
#include <deque>
#include <utility>

#include "actors/runtime/system.hpp"

namespace millrace::actors {
namespace {

using Jobs = std::deque<std::function<void()>>;

/// Null outside `run_in_place`.
thread_local Jobs* waiting = nullptr;

/// An actor that has more to do after its turn goes to the scheduler.
void run(caf::resumable* actor, caf::execution_unit* unit) {
  caf::scheduler::abstract_coordinator& scheduler = unit->system().scheduler();
  if (actor->resume(unit, scheduler.max_throughput()) == caf::resumable::resume_later) {
    scheduler.enqueue(actor);
  } else {
    intrusive_ptr_release(actor);
  }
}

class InPlace final : public caf::execution_unit {
 public:
  using execution_unit::execution_unit;

  void exec_later(caf::resumable* actor) override {
    if (is_running_in_place()) {
      waiting->emplace_back([actor, this] { run(actor, this); });
    } else {
      system().scheduler().enqueue(actor);
    }
  }
};

}  // namespace

void run_in_place(const std::function<void()>& send) {
  if (is_running_in_place()) {
    send();
    return;
  }
  Jobs jobs;
  waiting = &jobs;
  const absl::Cleanup run_all = [&jobs] {
    for (; !jobs.empty(); jobs.pop_front()) {
      std::exchange(jobs.front(), nullptr)();
    }
    waiting = nullptr;
  };
  send();
}

bool is_running_in_place() {
  return waiting != nullptr;
}

void InPlaceExecutor::post(std::function<void()> job) {
  if (is_running_in_place()) {
    waiting->push_back(std::move(job));
  } else {
    otherwise_.post(std::move(job));
  }
}

std::unique_ptr<caf::execution_unit> make_in_place_unit(caf::actor_system& system) {
  return std::make_unique<InPlace>(&system);
}

caf::execution_unit* place_to_run(caf::actor_system& system) {
  return is_running_in_place() ? dynamic_cast<const SystemConfig&>(system.config()).in_place.get() : nullptr;
}

}  // namespace millrace::actors
