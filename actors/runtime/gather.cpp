#include "actors/runtime/gather.hpp"

#include <algorithm>

namespace millrace::actors {

void at_deadline(Self self, std::chrono::steady_clock::time_point deadline, Continuation continuation) {
  // CAF frees the timers of an actor's requests when it stops, so this awaits the reply to one that is never sent.
  auto* actor = caf::actor_cast<caf::event_based_actor*>(self.handle());
  const caf::message_id request = actor->new_request_id(caf::message_priority::normal);
  actor->add_multiplexed_response_handler(
      request.response_id(), {[continuation = std::move(continuation)](caf::error& /*timeout*/) { continuation(); }});
  actor->clock().set_request_timeout(std::max(deadline, self.now()), actor, request.response_id());
}

}  // namespace millrace::actors
