#include "actors/runtime/backlog.hpp"

#include <utility>

#include "actors/runtime/in_place.hpp"

namespace millrace::actors {

void Debt::settle() {
  if (const Backlog backlog = std::move(backlog_)) {
    --*backlog;
  }
}

void BackloggedActor::enqueue(caf::mailbox_element_ptr message, caf::execution_unit* host) {
  caf::execution_unit* const place = host != nullptr ? host : place_to_run(home_system());
  ++*backlog_;
  event_based_actor::enqueue(std::move(message), place);
}

caf::invoke_message_result BackloggedActor::consume(caf::mailbox_element& message) {
  show_order();
  const caf::invoke_message_result result = event_based_actor::consume(message);
  if (result != caf::invoke_message_result::skipped) {
    --*backlog_;
  }
  return result;
}

void BackloggedActor::initialize() {
  event_based_actor::initialize();
  show_order();
}

void BackloggedActor::on_destroy() {
  show_order();
  event_based_actor::on_destroy();
}

std::function<std::uint64_t()> BackloggedActor::backlog_gauge() const {
  return [backlog = backlog_] { return backlog->load(); };
}

}  // namespace millrace::actors
