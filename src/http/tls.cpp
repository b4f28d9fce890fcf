#include "http/tls.hpp"

#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <filesystem>
#include <mutex>
#include <utility>

#include "http/message.hpp"

namespace millrace::http {
namespace {

namespace asio = boost::asio;
namespace ssl = asio::ssl;
using boost::system::error_code;
using ContextPointer = std::shared_ptr<ssl::context>;

class OpenSslSession final : public TlsSession {
 public:
  OpenSslSession(Socket& socket, ContextPointer context) : context_(std::move(context)), stream_(socket, *context_) {}

  void shake_hands(Done done) override {
    stream_.async_handshake(ssl::stream_base::server, [this, done = std::move(done)](error_code failure) {
      if (failure.category() != asio::error::get_ssl_category() ||
          ERR_GET_REASON(failure.value()) != SSL_R_HTTP_REQUEST) {
        done(failure, 0);
        return;
      }
      static const Response advice{400, {{"Content-Type", "text/plain"}}, "This port speaks TLS: use https://\n"};
      static const std::string bytes = response_head(advice, false) + advice.body;
      asio::async_write(stream_.next_layer(), asio::buffer(bytes), [done, failure](auto...) { done(failure, 0); });
    });
  }

  void read_some(std::span<char> room, Done done) override {
    stream_.async_read_some(asio::buffer(room.data(), room.size()),
                            [done = std::move(done)](error_code failure, std::size_t size) {
                              done(failure == ssl::error::stream_truncated ? asio::error::eof : failure, size);
                            });
  }

  void write_some(std::array<std::string_view, 2> parts, Done done) override {
    stream_.async_write_some(std::array{asio::buffer(parts[0]), asio::buffer(parts[1])}, std::move(done));
  }

 private:
  ContextPointer context_;
  ssl::stream<Socket&> stream_;
};

Result<ContextPointer> load_context(const std::string& certificate_file, const std::string& key_file) {
  auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context->native_handle(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  context->set_password_callback([](auto...) { return std::string(); });  // OpenSSL would ask at the terminal.
  error_code failure;
  if (context->use_certificate_chain_file(certificate_file, failure)) {
    return fail(ErrorKind::invalid_argument, "cannot use {} as a certificate: {}", certificate_file, failure.message());
  }
  if (context->use_private_key_file(key_file, ssl::context::pem, failure) ||
      SSL_CTX_check_private_key(context->native_handle()) != 1) {
    return fail(ErrorKind::invalid_argument, "cannot use {} as the key of {}: {}", key_file, certificate_file,
                failure ? failure.message() : "they are of different types");
  }
  return context;
}

/// A certificate and its key, which are read again when either file changes.
class Identity {
 public:
  Identity(std::string certificate_file, std::string key_file)
      : certificate_file_(std::move(certificate_file)), key_file_(std::move(key_file)) {}

  /// A renewal changes one file before the other, so files that do not fit leave the last good pair in use.
  Result<ContextPointer> context() {
    std::error_code ignored;  // Loading reports it.
    const Stamps stamps{std::filesystem::last_write_time(certificate_file_, ignored),
                        std::filesystem::last_write_time(key_file_, ignored)};
    const std::scoped_lock lock(mutex_);
    if (std::exchange(stamps_, stamps) != stamps || !context_) {
      if (Result<ContextPointer> loaded = load_context(certificate_file_, key_file_); loaded || !context_) {
        context_ = std::move(loaded);
      }
    }
    return context_;
  }

 private:
  using Stamps = std::array<std::filesystem::file_time_type, 2>;

  const std::string certificate_file_;
  const std::string key_file_;
  std::mutex mutex_;
  Stamps stamps_;
  Result<ContextPointer> context_ = fail(ErrorKind::not_found, "the files have not been read");
};

}  // namespace

Result<TlsAcceptor> make_tls_acceptor(const std::string& certificate_file, const std::string& key_file) {
  if (certificate_file.empty() || key_file.empty()) {
    return fail(ErrorKind::invalid_argument, "TLS needs both tls_certificate and tls_key");
  }
  const auto identity = std::make_shared<Identity>(certificate_file, key_file);
  TRY(identity->context());
  return [identity](Socket& socket) { return std::make_unique<OpenSslSession>(socket, *identity->context()); };
}

}  // namespace millrace::http
