#pragma once

#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <functional>
#include <memory>

#include "http/exchange.hpp"
#include "http/handler.hpp"
#include "http/request_reader.hpp"
#include "http/server.hpp"
#include "http/tls.hpp"

namespace millrace::http {

/// Serves the requests of one client, one at a time. Every call comes from the one thread that runs its socket.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  struct Setup {
    ServerOptions options;
    std::shared_ptr<Handler> handler;
    std::shared_ptr<BodyBudget> budget;
    TlsAcceptor tls;  ///< Empty for plain HTTP.
  };

  /// `setup` outlives it.
  Connection(Socket socket, const Setup& setup, std::function<void(Connection&)> on_closed);

  /// One that is `surplus` to the limit on connections only tells the client so.
  void start(bool surplus);

  /// Closes once the request under way, if there is one, has been answered.
  void drain();

  void close();

 private:
  using Clock = std::chrono::steady_clock;

  void receive();
  void on_received(boost::system::error_code failure, std::size_t size);
  void parse();
  void screen();
  void dispatch(RequestReader::Parsed parsed);
  void refuse(const Error& error);

  /// Calls the handler through `ask`, with a function to answer by. A client is never left without an answer.
  template <class Ask>
  void consult(Exchange::Options options, Ask ask);
  void begin_exchange(Exchange::Options options);
  /// Any thread may call the result, once. It hands its reference to the connection's thread, which runs `next`.
  std::function<void()> resume_at(void (Connection::*next)());
  void on_answered();

  /// Writes the bytes, which must stay where they are, and goes on with `next`.
  void send(std::array<std::string_view, 2> parts, void (Connection::*next)());
  void send_piece();
  void end_exchange();
  void linger();

  void allow(Clock::duration time) { deadline_ = Clock::now() + time; }
  [[nodiscard]] Clock::duration idle_time() const;

  /// Moves the deadline on by as long as the bytes may take at the least pace.
  void earn_time(std::size_t bytes_moved);
  void watch_deadline();
  void on_deadline();

  Socket socket_;
  const Setup& setup_;
  std::function<void(Connection&)> on_closed_;
  std::unique_ptr<TlsSession> tls_;
  RequestReader reader_;
  std::shared_ptr<Exchange> exchange_;  ///< Set from when the handler is asked until its response is written.

  /// Progress only moves the deadline; the timer finds that out when it fires, so a request costs it nothing. No new
  /// deadline is nearer than `client_timeout`, and the timer never sleeps for longer.
  boost::asio::steady_timer timer_;
  Clock::time_point deadline_;
  Clock::time_point linger_end_ = Clock::time_point::max();

  std::shared_ptr<Stream> stream_;  ///< Set from when its response is given until its end is taken.
  std::string piece_;

  bool receiving_ = false;
  bool sending_ = false;
  bool discarding_ = false;   ///< No further request will be read.
  bool client_done_ = false;  ///< It has closed its half.
  bool draining_ = false;
  bool lingering_ = false;
};

}  // namespace millrace::http
