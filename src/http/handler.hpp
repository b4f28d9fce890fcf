#pragma once

#include <functional>
#include <optional>

#include "base/result.hpp"
#include "http/message.hpp"

namespace millrace::http {

/// Sends the response to one request. Call it once, from any thread, at any time. If its last copy is dropped uncalled,
/// the client is told of an internal error.
using Responder = std::function<void(Response)>;

/// What a server serves. Thread-safe.
class Handler {
 public:
  virtual ~Handler() = default;

  /// Runs on a thread that serves many connections, so it must not wait or compute for long.
  virtual void handle(Request request, Responder respond) = 0;

  /// Is shown a request's first line and headers while its body is still to come, and calls `verdict` once, from any
  /// thread. A response refuses the request, so that the body takes no memory. It must not wait either.
  virtual void screen(Request /*head*/, const std::function<void(std::optional<Response>)>& verdict) {
    verdict(std::nullopt);
  }

  /// The response to a request that could not be read, or that `handle` did not answer.
  [[nodiscard]] virtual Response refusal(const Error& error) const = 0;
};

}  // namespace millrace::http
