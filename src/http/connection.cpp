#include "http/connection.hpp"

#include <fmt/chrono.h>

#include <boost/asio/post.hpp>
#include <exception>
#include <utility>

#include "http/limits.hpp"
#include "http/stream.hpp"

namespace millrace::http {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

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

  void meet(std::optional<Response> response) { response ? exchange_->send(std::move(*response)) : exchange_->pass(); }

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

void Connection::start(bool surplus) {
  error_code ignored;  // The first read reports a socket that is already broken.
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  allow(setup_.options.client_timeout);
  watch_deadline();
  auto begin = [self = shared_from_this(), surplus](error_code failure, std::size_t /*size*/) {
    if (failure || !self->socket_.is_open()) {
      self->linger();
    } else if (surplus) {
      self->refuse({too_many_connections, fmt::format("the limit of {} connections (max_connections) is reached",
                                                      self->setup_.options.max_connections)});
    } else {
      self->receive();
    }
  };
  if (setup_.tls) {
    tls_ = setup_.tls(socket_);
    tls_->shake_hands(std::move(begin));
  } else {
    begin({}, 0);
  }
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
  auto done = [self = shared_from_this()](error_code failure, std::size_t size) { self->on_received(failure, size); };
  if (tls_ && !lingering_) {
    tls_->read_some(room, std::move(done));
  } else {
    socket_.async_read_some(asio::buffer(room.data(), room.size()), std::move(done));
  }
}

void Connection::on_received(error_code failure, std::size_t size) {
  receiving_ = false;
  if (failure == asio::error::eof && exchange_ && !stream_) {
    client_done_ = true;
    exchange_->discourage();
  } else if (failure || !socket_.is_open()) {
    close();
  } else if (discarding_) {
    if (lingering_) {
      earn_time(size);
    }
    receive();
  } else {
    reader_.idle() && !exchange_ ? allow(setup_.options.client_timeout) : earn_time(size);
    reader_.commit(size);
    if (!exchange_) {
      parse();
    }
  }
}

void Connection::parse() {
  const Result<RequestReader::Progress> progress = reader_.parse();
  if (!progress) {
    refuse(progress.error());
    return;
  }
  switch (*progress) {
    case RequestReader::Progress::needs_bytes:
      receive();
      break;
    case RequestReader::Progress::needs_screening:
      screen();
      break;
    case RequestReader::Progress::needs_continue:
      send({"HTTP/1.1 100 Continue\r\n\r\n", {}}, &Connection::receive);
      break;
    case RequestReader::Progress::complete:
      dispatch(reader_.take());
      break;
  }
}

template <class Ask>
void Connection::consult(Exchange::Options options, Ask ask) {
  begin_exchange(options);
  const auto obligation = std::make_shared<Obligation>(exchange_, setup_.handler);
  try {
    ask([obligation](std::optional<Response> response) { obligation->meet(std::move(response)); });
  } catch (const std::exception& bug) {
    obligation->meet(setup_.handler->refusal({ErrorKind::internal, bug.what()}));
  }
}

void Connection::screen() {
  consult({}, [this](auto answer) { setup_.handler->screen(reader_.head(), std::move(answer)); });
}

void Connection::dispatch(RequestReader::Parsed parsed) {
  const Exchange::Options options{.keep_alive = parsed.keep_alive && !draining_,
                                  .omit_body = parsed.request.method == "HEAD",
                                  .takes_chunks = parsed.takes_chunks};
  consult(options, [&](auto answer) {
    parsed.request.abandoned = exchange_->abandoned();
    setup_.handler->handle(std::move(parsed.request), std::move(answer));
  });
  // The read that will bring the next request also tells of a client that leaves before this one is answered.
  if (reader_.idle() && !client_done_) {
    receive();
  }
}

void Connection::refuse(const Error& error) {
  discarding_ = true;
  begin_exchange({});
  exchange_->send(setup_.handler->refusal(error));
}

void Connection::begin_exchange(Exchange::Options options) {
  if (!tls_) {
    options.socket = socket_.native_handle();
  }
  exchange_ = std::make_shared<Exchange>(options, resume_at(&Connection::on_answered));
}

std::function<void()> Connection::resume_at(void (Connection::*next)()) {
  return [self = shared_from_this(), next]() mutable {
    const auto executor = self->socket_.get_executor();
    asio::post(executor, [self = std::move(self), next] { std::invoke(next, self); });
  };
}

void Connection::on_answered() {
  allow(setup_.options.client_timeout);
  if (!socket_.is_open()) {
    return;
  }
  if (exchange_->passed()) {
    exchange_ = nullptr;
    parse();
    return;
  }
  stream_ = exchange_->stream();
  send(exchange_->unsent(), stream_ ? &Connection::send_piece : &Connection::end_exchange);
}

void Connection::send(std::array<std::string_view, 2> parts, void (Connection::*next)()) {
  sending_ = !parts[0].empty() || !parts[1].empty();
  if (!sending_) {
    (this->*next)();
    return;
  }
  auto done = [self = shared_from_this(), parts, next](error_code failure, std::size_t size) {
    // The reader of a stream may pause, as the writer does not wait for it.
    self->stream_ ? self->allow(self->idle_time()) : self->earn_time(size);
    const std::size_t of_first = std::min(size, parts[0].size());
    failure ? self->close() : self->send({parts[0].substr(of_first), parts[1].substr(size - of_first)}, next);
  };
  if (tls_) {
    tls_->write_some(parts, std::move(done));
  } else {
    socket_.async_write_some(std::array{asio::buffer(parts[0]), asio::buffer(parts[1])}, std::move(done));
  }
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
  const std::optional<std::string> piece = stream_->take(resume_at(&Connection::send_piece));
  if (!piece) {
    return;
  }
  piece_ = exchange_->takes_chunks() ? fmt::format("{:x}\r\n{}\r\n", piece->size(), *piece) : *piece;
  if (piece->empty()) {
    std::exchange(stream_, nullptr)->close();
  }
  allow(idle_time());
  send({piece_, {}}, stream_ ? &Connection::send_piece : &Connection::end_exchange);
}

void Connection::end_exchange() {
  const bool keep_alive = std::exchange(exchange_, nullptr)->keep_alive();
  if (draining_ || !socket_.is_open()) {
    close();
  } else if (keep_alive) {
    allow(reader_.idle() ? idle_time() : setup_.options.client_timeout);
    parse();
  } else {
    linger();
  }
}

/// Closing on unread bytes would reset a client that is still sending before it reads its refusal.
void Connection::linger() {
  lingering_ = true;
  discarding_ = true;
  error_code ignored;
  std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  allow(setup_.options.client_timeout);
  linger_end_ = Clock::now() + idle_time();
  receive();
}

Connection::Clock::duration Connection::idle_time() const {
  return std::max(setup_.options.idle_timeout, setup_.options.client_timeout);
}

void Connection::earn_time(std::size_t bytes_moved) {
  const auto earned = Clock::duration(std::chrono::seconds(1)) / least_bytes_a_second * bytes_moved;
  deadline_ = std::min<Clock::time_point>(deadline_ + earned, Clock::now() + setup_.options.client_timeout);
}

void Connection::watch_deadline() {
  timer_.expires_at(std::min({deadline_, linger_end_, Clock::now() + setup_.options.client_timeout}));
  timer_.async_wait([self = shared_from_this()](error_code cancelled) {
    if (!cancelled && self->socket_.is_open()) {
      self->on_deadline();
    }
  });
}

void Connection::on_deadline() {
  if (exchange_ && !sending_) {
    allow(setup_.options.client_timeout);  // It is the client that is waiting.
  } else if (Clock::now() >= std::min(deadline_, linger_end_)) {
    if (sending_ || discarding_ || reader_.idle()) {
      close();
      return;
    }
    refuse({ErrorKind::timed_out,
            fmt::format("the request fell {} (client_timeout) behind a pace of {} bytes a second",
                        std::chrono::duration<double>(setup_.options.client_timeout), least_bytes_a_second)});
    allow(setup_.options.client_timeout);
  }
  watch_deadline();
}

}  // namespace millrace::http
