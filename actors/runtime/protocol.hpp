#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <type_traits>

#include "base/result.hpp"

namespace millrace::actors {

/// Carries a value between the actors of one process, so that it needs no serialization.
template <class T>
struct Local {
  T value;
};

/// A message that is answered, with a `Result<Reply>`.
template <class Message>
concept Request = requires { typename Message::Reply; };

template <class Message>
struct Signature {
  using Type = caf::reacts_to<Local<Message>>;
};

template <Request Message>
struct Signature<Message> {
  using Type = typename caf::replies_to<Local<Message>>::template with<Local<Result<typename Message::Reply>>>;
};

/// A handle to an actor that takes these messages, each a copyable struct.
template <class... Messages>
using Protocol = caf::typed_actor<typename Signature<Messages>::Type...>;

}  // namespace millrace::actors

template <class T>
struct caf::allowed_unsafe_message_type<millrace::actors::Local<T>> : std::true_type {};
