#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "http/handler.hpp"

namespace millrace::http {

struct ServerOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;  ///< Zero takes any free port.
  std::size_t threads = 1;
  std::size_t max_body_bytes = 100 << 20;      ///< Of one request, as it was sent.
  std::size_t max_buffered_bytes = 256 << 20;  ///< Of all request bodies together; past it they are `unavailable`.
  std::size_t max_connections = 4096;
  Duration client_timeout = std::chrono::minutes(1);  ///< How far a client may fall behind `least_bytes_a_second`.
  Duration idle_timeout = std::chrono::minutes(5);    ///< Between requests, and for the reader of a stream.
  std::string tls_certificate = {};  ///< This and the key are files. With neither, it serves plain HTTP.
  std::string tls_key = {};
};

/// Whether only this machine can reach a server that listens on the host. It may ask the resolver.
Result<bool> is_loopback(const std::string& host);

/// An HTTP/1.1 server on threads of its own.
class Server {
 public:
  /// It is serving when this returns.
  static Result<std::unique_ptr<Server>> start(const ServerOptions& options, std::shared_ptr<Handler> handler);

  /// Stops with no grace.
  virtual ~Server() = default;

  [[nodiscard]] virtual std::uint16_t port() const = 0;

  /// Takes no more requests, gives those under way up to `grace` to be answered, and abandons the rest. The handler is
  /// not called after this returns. Not to be called from a handler.
  virtual void stop(std::chrono::milliseconds grace) = 0;
};

}  // namespace millrace::http
