#pragma once

#include <caf/actor_system.hpp>
#include <optional>
#include <string>
#include <utility>

#include "actors/runtime/backlog.hpp"
#include "actors/runtime/in_place.hpp"
#include "actors/runtime/messaging.hpp"
#include "actors/runtime/protocol.hpp"

namespace millrace::actors {
namespace detail {

/// The CAF actor that holds a state and passes it the messages of a protocol.
template <class Handle, class State, class Config>
class Host;

template <class... Messages, class... Replies, class State, class Config>
class Host<caf::typed_actor<caf::typed_mpi<caf::detail::type_list<Local<Messages>>, Replies>...>, State, Config> final
    : public BackloggedActor {
 public:
  Host(caf::actor_config& settings, std::string name, Config config)
      : BackloggedActor(settings), name_(std::move(name)), config_(std::move(config)) {}

  [[nodiscard]] const char* name() const override { return name_.c_str(); }

  caf::behavior make_behavior() override {
    set_exception_handler([](std::exception_ptr& exception) { return to_caf_error(from_exception(exception)); });
    state_.emplace(Self(this), *std::exchange(config_, std::nullopt));
    return {[](Local<Continuation>& continuation) { continuation.value(); }, handler<Messages>()...};
  }

  void on_exit() override { state_.reset(); }

 private:
  template <class Message>
  auto handler() {
    return [this](Local<Message>& message) {
      if constexpr (Request<Message>) {
        state_->handle(std::move(message.value),
                       Promise<typename Message::Reply>(make_response_promise(), owe_reply()));
        return caf::delegated<void>();
      } else {
        state_->handle(std::move(message.value));
      }
    };
  }

  std::string name_;
  std::optional<Config> config_;
  std::optional<State> state_;
};

}  // namespace detail

/// Starts an actor whose state is `State(Self, Config)`, built as it starts and destroyed as it stops. Each message of
/// the protocol goes to `handle(Message)`, and each request to `handle(Message, Promise<Reply>)`. An exception stops
/// the actor, with its text as the reason. An actor also stops when it is idle and no handle to it is left.
template <class Handle, class State, class Config>
Handle spawn(caf::actor_system& system, std::string name, Config config) {
  using Actor = detail::Host<Handle, State, Config>;
  caf::actor_config settings(place_to_run(system));
  return caf::actor_cast<Handle>(
      system.spawn_class<Actor, caf::no_spawn_options>(settings, std::move(name), std::move(config)));
}

}  // namespace millrace::actors
