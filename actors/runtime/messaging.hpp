#pragma once

#include <caf/event_based_actor.hpp>
#include <caf/response_promise.hpp>
#include <caf/send.hpp>
#include <exception>
#include <functional>
#include <memory>
#include <utility>

#include "actors/runtime/backlog.hpp"
#include "actors/runtime/error.hpp"
#include "actors/runtime/protocol.hpp"
#include "base/clock.hpp"
#include "base/executor.hpp"
#include "base/result.hpp"

namespace millrace::actors {

/// Sends a message that has no reply, from any thread. An actor that has stopped drops it.
template <class Handle, class Message>
  requires(!Request<Message>)
void tell(const Handle& receiver, Message message) {
  caf::anon_send(receiver, Local<Message>{std::move(message)});
}

/// Stops an actor, ahead of whatever is in its mailbox.
void stop(const caf::actor& actor);

/// Tells why an actor has stopped, unless it was told to. `report` runs on any thread.
void when_failed(const caf::actor& actor, std::function<void(const Error&)> report);

/// The reply that an actor owes. Only that actor may use it. If it is dropped, the requester hears nothing.
template <class T = void>
class Promise {
 public:
  Promise(caf::response_promise promise, std::shared_ptr<Debt> debt)
      : promise_(std::move(promise)), debt_(std::move(debt)) {}

  void deliver(Result<T> reply) const {
    debt_->settle();
    promise_.deliver(Local<Result<T>>{std::move(reply)});
  }

  /// Leaves it to another actor to reply.
  template <class Handle, Request Message>
    requires std::same_as<typename Message::Reply, T>
  void delegate(const Handle& receiver, Message message) const {
    debt_->settle();
    promise_.delegate(receiver, Local<Message>{std::move(message)});
  }

 private:
  mutable caf::response_promise promise_;
  std::shared_ptr<Debt> debt_;
};

/// Code that an actor sends to itself, to go on after a wait.
using Continuation = std::function<void()>;

/// Runs the continuation as a message of an actor made by `spawn`, unless that has stopped. From any thread.
void resume(const caf::actor& actor, Continuation continuation);

/// What an actor can do while it handles a message. The continuations that it gives run as its own messages, and never
/// after it has stopped, so they may refer to its state.
class Self {
 public:
  explicit Self(caf::event_based_actor* actor) : actor_(actor) {}

  [[nodiscard]] caf::actor_system& system() const { return actor_->system(); }

  /// `Handle` must name only messages that this actor takes.
  template <class Handle = caf::actor>
  [[nodiscard]] Handle handle() const {
    return caf::actor_cast<Handle>(actor_);
  }

  /// The time on the steady clock that `after` follows.
  [[nodiscard]] std::chrono::steady_clock::time_point now() const { return actor_->clock().now(); }

  /// Stops once the current message is handled.
  void quit() const { actor_->quit(); }
  void quit(const Error& reason) const { actor_->quit(to_caf_error(reason)); }

  void after(Duration delay, Continuation continuation) const;

  /// Sends a request, with no time limit, and gives its `Result` to `then`.
  template <class Handle, Request Message, class Then>
  void ask(const Handle& receiver, Message message, Then then) const {
    using Reply = Result<typename Message::Reply>;
    const std::function<void(Reply)> proceed = std::move(then);
    actor_->request(receiver, caf::infinite, Local<Message>{std::move(message)})
        .then([proceed](Local<Reply>& reply) { proceed(std::move(reply.value)); },
              [proceed](caf::error& error) { proceed(fail(from_caf_error(error))); });
  }

  /// A function of one argument, for any thread to call, that passes the argument to `then`.
  template <class Then>
  [[nodiscard]] auto callback(Then then) const {
    return [actor = handle(), then = std::move(then)](auto outcome) {
      resume(actor, [then, outcome = std::move(outcome)]() mutable { then(std::move(outcome)); });
    };
  }

  /// The same with no argument.
  [[nodiscard]] std::function<void()> signal(Continuation then) const {
    return [actor = handle(), then = std::move(then)] { resume(actor, then); };
  }

  /// Runs `work` on a pool and gives its `Result` to `then`; an exception becomes a failure. The work may outlive the
  /// actor, so it must not refer to the actor's state.
  template <class Work, class Then>
  void offload(Executor& pool, Work work, Then then) const {
    pool.post([work = std::move(work), done = callback(std::move(then))]() mutable {
      done([&]() -> decltype(work()) {
        try {
          return work();
        } catch (...) {
          return fail(from_exception(std::current_exception()));
        }
      }());
    });
  }

  /// Turns a function of a value into one of a `Result`, which quits on a failure.
  template <class Then>
  [[nodiscard]] auto or_quit(Then then) const {
    return [self = *this, then = std::move(then)]<class T>(Result<T> outcome) mutable {
      if (!outcome) {
        self.quit(outcome.error());
      } else if constexpr (std::is_invocable_v<Then&>) {
        then();
      } else {
        then(std::move(*outcome));
      }
    };
  }

 private:
  caf::event_based_actor* actor_;
};

}  // namespace millrace::actors
