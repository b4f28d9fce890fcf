#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/completion.hpp"

namespace millrace::ingest {

/// A share of the memory for documents on their way in. It is given back when the last copy goes.
using Reservation = std::shared_ptr<const void>;

/// Shares out a number of bytes, first come first served. Thread-safe. Make it with `std::make_shared`.
class ByteBudget : public std::enable_shared_from_this<ByteBudget> {
 public:
  using Ticket = std::uint64_t;

  explicit ByteBudget(std::size_t capacity) : capacity_(capacity) {}

  /// Accounts for memory that is in use already, even past the capacity.
  Reservation charge(std::size_t bytes);

  /// Calls `done` once the bytes fit, or once nothing else is held if they never could. Gives a ticket if it must wait.
  std::optional<Ticket> reserve(std::size_t bytes, Callback<Reservation> done);

  /// Fails the request as `unavailable`, if it is still waiting.
  void give_up(Ticket ticket);

 private:
  struct Request {
    std::size_t bytes = 0;
    Callback<Reservation> done;
  };

  [[nodiscard]] bool fits(std::size_t bytes) const { return used_ == 0 || used_ + bytes <= capacity_; }
  Reservation receipt(std::size_t bytes);
  void release(std::size_t bytes);

  std::size_t capacity_;
  std::mutex mutex_;
  std::size_t used_ = 0;
  Ticket next_ticket_ = 0;
  std::map<Ticket, Request> waiting_;
};

}  // namespace millrace::ingest
