#pragma once

#include <caf/actor.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <map>
#include <string>

#include "actors/runtime/system.hpp"
#include "actors/runtime/worker_pools.hpp"
#include "support/manual_clock.hpp"
#include "support/manual_executor.hpp"

namespace millrace::testing {

/// Actors, worker pools and time, all on the test's own thread. Nothing happens until the test runs it.
class ActorFixture {
 public:
  ActorFixture();
  ActorFixture(const ActorFixture&) = delete;
  ActorFixture& operator=(const ActorFixture&) = delete;
  ~ActorFixture();

  caf::actor_system& system() { return system_.get(); }
  actors::Executors executors() { return {search_pool, heavy_pool, merge_pool, io_pool}; }

  /// Lets one actor handle its next message or, if none has any, runs one job. False if there was nothing to do.
  bool step();

  /// Steps until only timers and held pools are left.
  void run();

  /// Moves time on, and runs whatever that sets off at the time that it is due.
  void advance(Duration time);

  /// Kills the living actor of this name, ahead of its mailbox. False if there is none.
  bool kill(const std::string& name);

  /// Kills every actor and drops every job, as a crash would.
  void kill_everything();

  ManualClock clock;
  ManualExecutor search_pool;
  ManualExecutor heavy_pool;
  ManualExecutor merge_pool;
  ManualExecutor io_pool;

 private:
  bool step_actor();

  actors::ActorSystem system_{actors::Scheduling::manual};
  caf::scheduler::test_coordinator& scheduler_;
  std::map<caf::actor_id, caf::actor_addr> actors_;
};

}  // namespace millrace::testing
