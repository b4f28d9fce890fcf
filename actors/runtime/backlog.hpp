#pragma once

#include <atomic>
#include <caf/event_based_actor.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

namespace millrace::actors {

/// Counts as one in a backlog until it is settled, or goes.
class Debt {
 public:
  using Backlog = std::shared_ptr<std::atomic<std::uint64_t>>;

  explicit Debt(Backlog backlog) : backlog_(std::move(backlog)) { ++*backlog_; }
  Debt(const Debt&) = delete;
  Debt& operator=(const Debt&) = delete;
  ~Debt() { settle(); }

  void settle();

 private:
  Backlog backlog_;  ///< Null once it is settled.
};

/// An actor that counts the messages in its mailbox and the requests that it has taken and not yet answered. CAF's own
/// count of a mailbox can be read only by its actor.
class BackloggedActor : public caf::event_based_actor {
 public:
  using event_based_actor::enqueue;
  using event_based_actor::event_based_actor;

  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* host) final;
  caf::invoke_message_result consume(caf::mailbox_element& message) final;
  void initialize() final;
  void on_destroy() final;

  /// For any thread. It does not keep the actor alive.
  [[nodiscard]] std::function<std::uint64_t()> backlog_gauge() const;

 protected:
  [[nodiscard]] std::shared_ptr<Debt> owe_reply() const { return std::make_shared<Debt>(backlog_); }

 private:
  /// CAF orders an actor's turns, but inside its library, where TSan cannot see. This shows that order on the count.
  void show_order() const { *backlog_ += 0; }

  Debt::Backlog backlog_ = std::make_shared<std::atomic<std::uint64_t>>(0);
};

}  // namespace millrace::actors
