#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <functional>
#include <memory>

#include "http/exchange.hpp"
#include "http/handler.hpp"
#include "http/request_reader.hpp"
#include "http/server.hpp"

namespace millrace::http {

using Socket = boost::asio::ip::tcp::socket::rebind_executor<boost::asio::io_context::executor_type>::other;

/// Serves the requests of one client, one at a time. Every call comes from the one thread that runs its socket.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  struct Setup {
    ServerOptions options;
    std::shared_ptr<Handler> handler;
    std::shared_ptr<BodyBudget> budget;
  };

  /// `setup` outlives it.
  Connection(Socket socket, const Setup& setup, std::function<void(Connection&)> on_closed);

  void start();

  /// Closes once the request under way, if there is one, has been answered.
  void drain();

  void close();

 private:
  using Clock = std::chrono::steady_clock;

  void receive();
  void on_received(boost::system::error_code failure, std::size_t size);
  void parse();
  void send_continue();
  void dispatch(RequestReader::Parsed parsed);
  void begin_exchange(Exchange::Options options);
  void send_rest(std::array<std::string_view, 2> rest);
  void send_piece();
  void end_exchange();
  void linger();
  void watch_deadline();

  Socket socket_;
  const Setup& setup_;
  std::function<void(Connection&)> on_closed_;
  RequestReader reader_;
  std::shared_ptr<Exchange> exchange_;  ///< Set from when a request is read until its response is written.

  /// Progress only moves the deadline; the timer finds that out when it fires, so a request costs it nothing.
  boost::asio::steady_timer timer_;
  Clock::time_point deadline_;

  std::shared_ptr<Stream> stream_;  ///< Set from when the head of its response is written until its end is taken.
  std::string piece_;
  bool awaits_piece_ = false;

  bool receiving_ = false;
  bool discarding_ = false;   ///< No further request will be read.
  bool client_done_ = false;  ///< It has closed its half.
  bool draining_ = false;
  bool lingering_ = false;
};

}  // namespace millrace::http
