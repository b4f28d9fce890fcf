#include "support/actor_fixture.hpp"

#include <algorithm>
#include <caf/scheduled_actor.hpp>
#include <caf/send.hpp>

namespace millrace::testing {
namespace {

/// Null once the actor has stopped.
caf::scheduled_actor* living(const caf::actor& actor) {
  auto* found = dynamic_cast<caf::scheduled_actor*>(caf::actor_cast<caf::abstract_actor*>(actor));
  return found != nullptr && !found->getf(caf::abstract_actor::is_cleaned_up_flag) ? found : nullptr;
}

void send_kill(const caf::actor& actor) {
  caf::anon_send<caf::message_priority::high>(actor, caf::exit_msg{{}, caf::exit_reason::kill});
}

}  // namespace

ActorFixture::ActorFixture() : scheduler_(dynamic_cast<caf::scheduler::test_coordinator&>(system().scheduler())) {
  scheduler_.run();  // CAF's own actors, which it stops by itself.
}

ActorFixture::~ActorFixture() {
  kill_everything();
}

bool ActorFixture::step_actor() {
  if (!scheduler_.has_job()) {
    return false;
  }
  if (const auto* actor = dynamic_cast<caf::scheduled_actor*>(scheduler_.jobs.front())) {
    actors_.try_emplace(actor->id(), actor->address());
  }
  scheduler_.run_once();
  return true;
}

bool ActorFixture::step() {
  if (step_actor()) {
    return true;
  }
  for (ManualExecutor* pool : {&search_pool, &io_pool, &heavy_pool, &merge_pool}) {
    if (!pool->held && pool->pending() > 0) {
      pool->run_one();
      return true;
    }
  }
  return false;
}

void ActorFixture::run() {
  while (step()) {
  }
}

void ActorFixture::advance(Duration time) {
  auto& timers = scheduler_.clock();
  const auto end = timers.now() + time;
  run();
  do {
    const auto next = timers.has_pending_timeout() ? std::min(end, timers.schedule().begin()->first) : end;
    const Duration leap = std::max(next - timers.now(), Duration::zero());
    clock.advance(leap);
    timers.advance_time(leap);
    run();
  } while (timers.now() < end);
}

bool ActorFixture::kill(const std::string& name) {
  return std::ranges::any_of(actors_, [&](const auto& entry) {
    const auto actor = caf::actor_cast<caf::actor>(entry.second);
    const bool found = actor && living(actor) != nullptr && living(actor)->name() == name;
    if (found) {
      send_kill(actor);
    }
    return found;
  });
}

void ActorFixture::kill_everything() {
  do {
    for (const auto& [id, address] : std::exchange(actors_, {})) {
      if (const auto actor = caf::actor_cast<caf::actor>(address); actor && living(actor) != nullptr) {
        send_kill(actor);
      }
    }
    for (ManualExecutor* pool : {&search_pool, &io_pool, &heavy_pool, &merge_pool}) {
      pool->drop_all();
    }
    scheduler_.clock().cancel_all();
    while (step_actor()) {
    }
  } while (!actors_.empty());
}

}  // namespace millrace::testing
