#pragma once

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::http {

using Socket = boost::asio::ip::tcp::socket::rebind_executor<boost::asio::io_context::executor_type>::other;

/// TLS over one socket, which outlives it. One read and one write may be under way at a time.
class TlsSession {
 public:
  using Done = std::function<void(boost::system::error_code failure, std::size_t size)>;

  virtual ~TlsSession() = default;

  /// A client that speaks plain HTTP is told so, in plain HTTP, before this fails.
  virtual void shake_hands(Done done) = 0;

  /// However the client ends its half, that is `eof`.
  virtual void read_some(std::span<char> room, Done done) = 0;
  virtual void write_some(std::array<std::string_view, 2> parts, Done done) = 0;
};

/// Starts a session on a socket. Thread-safe.
using TlsAcceptor = std::function<std::unique_ptr<TlsSession>(Socket&)>;

/// The files are PEM: the certificate followed by its chain, and its key with no passphrase. Once they are renewed,
/// new sessions use them.
Result<TlsAcceptor> make_tls_acceptor(const std::string& certificate_file, const std::string& key_file);

}  // namespace millrace::http
