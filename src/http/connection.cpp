#include "http/connection.hpp"

#include <fmt/format.h>

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <exception>
#include <utility>

#include "http/stream.hpp"

namespace millrace::http {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

/// How long a refused client may go on sending. Closing on unread bytes would reset it before it reads the refusal.
constexpr std::chrono::seconds linger_time{10};

/// Shared by the copies of a `Responder`, so that the last of them can answer if none has.
class Obligation {
 public:
  Obligation(std::shared_ptr<Exchange> exchange, std::weak_ptr<const Handler> handler)
      : exchange_(std::move(exchange)), handler_(std::move(handler)) {}
  Obligation(const Obligation&) = delete;
  Obligation& operator=(const Obligation&) = delete;

  ~Obligation() {
    if (const auto handler = handler_.lock(); handler && exchange_->awaits_response()) {
      exchange_->send(handler->refusal({ErrorKind::internal, "the request was dropped without an answer"}));
    }
  }

  void meet(Response response) { exchange_->send(std::move(response)); }

 private:
  std::shared_ptr<Exchange> exchange_;
  std::weak_ptr<const Handler> handler_;
};

}  // namespace

Connection::Connection(Socket socket, const Setup& setup, std::function<void(Connection&)> on_closed)
    : socket_(std::move(socket)),
      setup_(setup),
      on_closed_(std::move(on_closed)),
      reader_(setup.options.max_body_bytes, setup.budget),
      timer_(socket_.get_executor()) {}

void Connection::start() {
  error_code ignored;  // The first read reports a socket that is already broken.
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  deadline_ = Clock::now() + setup_.options.idle_timeout;
  watch_deadline();
  receive();
}

void Connection::drain() {
  draining_ = true;
  if (stream_) {
    stream_->finish();
  } else if (lingering_ || (!exchange_ && reader_.idle())) {
    close();
  }
}

void Connection::close() {
  if (!socket_.is_open()) {
    return;
  }
  if (exchange_) {
    exchange_->abandon();
  }
  error_code ignored;
  std::ignore = socket_.close(ignored);
  timer_.cancel();
  on_closed_(*this);
}

void Connection::receive() {
  if (client_done_) {
    close();
    return;
  }
  if (std::exchange(receiving_, true)) {
    return;
  }
  static thread_local std::array<char, 64 << 10> discarded;
  const std::span<char> room = discarding_ ? discarded : reader_.room();
  socket_.async_read_some(
      asio::buffer(room.data(), room.size()),
      [self = shared_from_this()](error_code failure, std::size_t size) { self->on_received(failure, size); });
}

void Connection::on_received(error_code failure, std::size_t size) {
  receiving_ = false;
  if (failure == asio::error::eof && exchange_ && !stream_) {
    client_done_ = true;
    exchange_->discourage();
  } else if (failure || !socket_.is_open()) {
    close();
  } else if (discarding_) {
    receive();
  } else {
    deadline_ = Clock::now() + setup_.options.idle_timeout;
    reader_.commit(size);
    if (!exchange_) {
      parse();
    }
  }
}

void Connection::parse() {
  const Result<RequestReader::Progress> progress = reader_.parse();
  if (!progress) {
    begin_exchange({});
    exchange_->send(setup_.handler->refusal(progress.error()));
  } else if (*progress == RequestReader::Progress::complete) {
    dispatch(reader_.take());
  } else if (*progress == RequestReader::Progress::needs_continue) {
    send_continue();
  } else {
    receive();
  }
}

void Connection::send_continue() {
  static constexpr std::string_view line = "HTTP/1.1 100 Continue\r\n\r\n";
  asio::async_write(socket_, asio::buffer(line), [self = shared_from_this()](error_code failure, std::size_t) {
    failure ? self->close() : self->receive();
  });
}

void Connection::dispatch(RequestReader::Parsed parsed) {
  begin_exchange({.keep_alive = parsed.keep_alive && !draining_,
                  .omit_body = parsed.request.method == "HEAD",
                  .takes_chunks = parsed.takes_chunks});
  parsed.request.abandoned = exchange_->abandoned();
  const auto obligation = std::make_shared<Obligation>(exchange_, setup_.handler);
  try {
    setup_.handler->handle(std::move(parsed.request),
                           [obligation](Response response) { obligation->meet(std::move(response)); });
  } catch (const std::exception& bug) {
    obligation->meet(setup_.handler->refusal({ErrorKind::internal, bug.what()}));
  }
  // The read that will bring the next request also tells of a client that leaves before this one is answered.
  if (reader_.idle() && !client_done_) {
    receive();
  }
}

void Connection::begin_exchange(Exchange::Options options) {
  options.socket = socket_.native_handle();
  exchange_ = std::make_shared<Exchange>(options, [self = shared_from_this()]() mutable {
    const auto executor = self->socket_.get_executor();
    asio::post(executor, [self = std::move(self)] {
      self->stream_ = self->exchange_->stream();
      self->send_rest(self->exchange_->unsent());
    });
  });
}

void Connection::send_rest(std::array<std::string_view, 2> rest) {
  deadline_ = Clock::now() + setup_.options.idle_timeout;
  if (rest[0].empty() && rest[1].empty()) {
    stream_ ? send_piece() : end_exchange();
    return;
  }
  socket_.async_write_some(std::array{asio::buffer(rest[0]), asio::buffer(rest[1])},
                           [self = shared_from_this(), rest](error_code failure, std::size_t size) {
                             const std::size_t of_head = std::min(size, rest[0].size());
                             failure ? self->close()
                                     : self->send_rest({rest[0].substr(of_head), rest[1].substr(size - of_head)});
                           });
}

void Connection::send_piece() {
  discarding_ = true;
  receive();  // It tells of a client that leaves.
  if (!socket_.is_open()) {
    return;
  }
  if (draining_) {
    stream_->finish();
  }
  const std::optional<std::string> piece = stream_->take([self = shared_from_this()]() mutable {
    const auto executor = self->socket_.get_executor();
    asio::post(executor, [self = std::move(self)] { self->send_piece(); });
  });
  awaits_piece_ = !piece;
  if (!piece) {
    return;
  }
  piece_ = exchange_->takes_chunks() ? fmt::format("{:x}\r\n{}\r\n", piece->size(), *piece) : *piece;
  if (piece->empty()) {
    std::exchange(stream_, nullptr)->close();
  }
  send_rest({piece_, {}});
}

void Connection::end_exchange() {
  const bool keep_alive = std::exchange(exchange_, nullptr)->keep_alive();
  if (draining_ || !socket_.is_open()) {
    close();
  } else if (keep_alive) {
    parse();
  } else {
    linger();
  }
}

void Connection::linger() {
  lingering_ = true;
  discarding_ = true;
  error_code ignored;
  std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  deadline_ = Clock::now() + linger_time;
  watch_deadline();
  receive();
}

void Connection::watch_deadline() {
  timer_.expires_at(deadline_);
  timer_.async_wait([self = shared_from_this()](error_code cancelled) {
    if (cancelled || !self->socket_.is_open()) {
      return;
    }
    if (self->awaits_piece_ || (self->exchange_ && self->exchange_->awaits_response())) {
      self->deadline_ = Clock::now() + self->setup_.options.idle_timeout;
    }
    Clock::now() < self->deadline_ ? self->watch_deadline() : self->close();
  });
}

}  // namespace millrace::http
