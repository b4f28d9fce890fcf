#include "actors/runtime/messaging.hpp"

#include <caf/actor_clock.hpp>
#include <caf/actor_system.hpp>

namespace millrace::actors {

void stop(const caf::actor& actor) {
  caf::anon_send<caf::message_priority::high>(actor, caf::exit_msg{{}, caf::exit_reason::user_shutdown});
}

void when_failed(const caf::actor& actor, std::function<void(const Error&)> report) {
  actor->attach_functor([report = std::move(report)](const caf::error& reason) {
    if (const Error cause = from_caf_error(reason); cause.kind != ErrorKind::cancelled) {
      report(cause);
    }
  });
}

void resume(const caf::actor& actor, Continuation continuation) {
  caf::anon_send(actor, Local<Continuation>{std::move(continuation)});
}

void Self::after(Duration delay, Continuation continuation) const {
  actor_->delayed_anon_send(handle(), delay, Local<Continuation>{std::move(continuation)});
}

}  // namespace millrace::actors
