#include "actors/runtime/scheduler.hpp"

#include <pthread.h>

#include <caf/policy/work_sharing.hpp>
#include <caf/scheduler/coordinator.hpp>
#include <thread>

namespace millrace::actors {
namespace {

/// CAF's clock wakes its thread whenever an actor ends, to cancel that actor's timeouts. A search ends an actor for
/// each index, and none of them has any. Here the few that are set run out, and find their actor gone.
class Clock final : public caf::detail::thread_safe_actor_clock {
 public:
  void cancel_timeouts(caf::abstract_actor* /*actor*/) override {}
};

class Scheduler final : public caf::scheduler::coordinator<caf::policy::work_sharing> {
 public:
  using coordinator::coordinator;

 protected:
  void start() override {
    timer_ = std::thread([this] {
      ::pthread_setname_np(::pthread_self(), "timer");
      clock_.run_dispatch_loop();
    });
    coordinator::start();
  }

  void stop() override {
    coordinator::stop();
    clock_.cancel_dispatch_loop();
    timer_.join();
  }

  Clock& clock() noexcept override { return clock_; }

 private:
  Clock clock_;
  std::thread timer_;
};

}  // namespace

void schedule_on_threads(caf::actor_system_config& config) {
  config.module_factories.emplace_back([](caf::actor_system& system) { return new Scheduler(system); });
}

}  // namespace millrace::actors
