#pragma once

#include <functional>

#include "access/caller.hpp"
#include "api/refusal.hpp"
#include "http/message.hpp"

namespace millrace::api {

/// Finds out who sends a request, from its headers alone. Thread-safe.
class Gate {
 public:
  using Verdict = tl::expected<access::CallerPointer, Refusal>;

  /// `done` runs within this call or on another thread, and is the last to read `request`.
  void admit(const http::Request& request, access::Need need, const std::function<void(Verdict)>& done) const;

 private:
  access::CallerPointer anyone_ = std::make_shared<const access::Caller>(access::Caller::anyone());
};

}  // namespace millrace::api
