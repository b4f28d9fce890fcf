#include "ingest/byte_budget.hpp"

#include <utility>
#include <vector>

namespace millrace::ingest {

Reservation ByteBudget::charge(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  used_ += bytes;
  return receipt(bytes);
}

std::optional<ByteBudget::Ticket> ByteBudget::reserve(std::size_t bytes, Callback<Reservation> done) {
  std::unique_lock lock(mutex_);
  if (waiting_.empty() && fits(bytes)) {
    used_ += bytes;
    lock.unlock();
    done(receipt(bytes));
    return std::nullopt;
  }
  waiting_[next_ticket_] = {bytes, std::move(done)};
  return next_ticket_++;
}

void ByteBudget::give_up(Ticket ticket) {
  std::unique_lock lock(mutex_);
  const auto request = waiting_.extract(ticket);
  lock.unlock();
  if (request) {
    request.mapped().done(fail(ErrorKind::unavailable, "documents are arriving faster than they can be indexed"));
    release(0);  // A smaller request may have been waiting behind it.
  }
}

Reservation ByteBudget::receipt(std::size_t bytes) {
  return {this, [budget = shared_from_this(), bytes](const void* /*unused*/) { budget->release(bytes); }};
}

void ByteBudget::release(std::size_t bytes) {
  std::vector<Request> granted;
  std::unique_lock lock(mutex_);
  used_ -= bytes;
  while (!waiting_.empty() && fits(waiting_.begin()->second.bytes)) {
    granted.push_back(std::move(waiting_.extract(waiting_.begin()).mapped()));
    used_ += granted.back().bytes;
  }
  lock.unlock();
  for (const Request& request : granted) {
    request.done(receipt(request.bytes));
  }
}

}  // namespace millrace::ingest
