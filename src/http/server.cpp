#include "http/server.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <future>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "http/connection.hpp"

namespace millrace::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

/// How many connections past the limit are told of it at a time. Any more are closed unanswered.
constexpr std::size_t max_surplus_connections = 256;

/// The open connections of all loops. The surplus ones are counted apart, so that they keep nobody out.
struct Occupancy {
  std::atomic<std::size_t> served = 0;
  std::atomic<std::size_t> surplus = 0;
};

/// A thread and the connections that it serves. It runs until it has been told to drain and all of them have closed.
class EventLoop {
 public:
  EventLoop(const Connection::Setup& setup, Occupancy& occupancy)
      : setup_(setup), occupancy_(occupancy), thread_([this] { run(); }) {}

  asio::io_context& context() { return context_; }

  void adopt(Socket socket) {
    const bool surplus = occupancy_.served >= setup_.options.max_connections;
    if (surplus && occupancy_.surplus >= max_surplus_connections) {
      return;
    }
    std::atomic<std::size_t>& count = surplus ? occupancy_.surplus : occupancy_.served;
    ++count;
    asio::post(context_, [this, surplus, &count, socket = std::move(socket)]() mutable {
      auto forget = [this, &count](Connection& closed) {
        --count;
        connections_.erase(&closed);
        end_if_drained();
      };
      const auto connection = std::make_shared<Connection>(std::move(socket), setup_, forget);
      connections_.emplace(connection.get(), connection);
      connection->start(surplus);
    });
  }

  void drain(std::chrono::milliseconds grace) {
    asio::post(context_, [this, grace] {
      work_.reset();
      grace_timer_.expires_after(grace);
      grace_timer_.async_wait([this](error_code /*cancelled*/) { tell_all(&Connection::close); });
      tell_all(&Connection::drain);
      end_if_drained();
    });
  }

 private:
  void run() {
    pthread_setname_np(pthread_self(), "http");
    context_.run();
  }

  void tell_all(void (Connection::*order)()) {
    const auto connections = connections_;  // Those that close leave the original.
    // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): any order will do.
    for (const auto& [address, connection] : connections) {
      (address->*order)();
    }
  }

  void end_if_drained() {
    if (connections_.empty() && !work_.owns_work()) {
      grace_timer_.cancel();
    }
  }

  const Connection::Setup& setup_;
  Occupancy& occupancy_;
  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> work_{context_.get_executor()};
  asio::steady_timer grace_timer_{context_};
  std::unordered_map<Connection*, std::shared_ptr<Connection>> connections_;
  std::jthread thread_;
};

/// Accepts on the first loop, and deals connections out to all of them in turn.
class Listener final : public Server {
 public:
  Listener(const ServerOptions& options, std::shared_ptr<Handler> handler, TlsAcceptor tls)
      : setup_{options, std::move(handler), std::make_shared<BodyBudget>(options.max_buffered_bytes), std::move(tls)} {
    do {
      loops_.push_back(std::make_unique<EventLoop>(setup_, occupancy_));
    } while (loops_.size() < options.threads);
  }

  ~Listener() override { stop({}); }

  Result<> listen() {
    const ServerOptions& options = setup_.options;
    asio::io_context& context = loops_.front()->context();
    try {
      const tcp::endpoint endpoint =
          *tcp::resolver(context).resolve(options.host, std::to_string(options.port)).begin();
      entrance_ = std::make_shared<Entrance>(tcp::acceptor(context, endpoint), asio::steady_timer(context));
      port_ = entrance_->acceptor.local_endpoint().port();
    } catch (const boost::system::system_error& failure) {
      return fail(ErrorKind::io, "cannot listen on {}:{}: {}", options.host, options.port, failure.code().message());
    }
    asio::post(context, [this, entrance = entrance_] { accept(entrance); });
    return {};
  }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

  void stop(std::chrono::milliseconds grace) override {
    if (entrance_) {
      std::promise<void> closed;
      asio::post(loops_.front()->context(), [&closed, entrance = std::move(entrance_)] {
        entrance->acceptor.close();
        entrance->pause.cancel();
        closed.set_value();
      });
      closed.get_future().wait();
    }
    for (const auto& loop : loops_) {
      loop->drain(grace);
    }
    // The first goes first, since its last accept may hold a socket of any other.
    for (auto& loop : loops_) {
      loop.reset();
    }
    loops_.clear();
  }

 private:
  struct Entrance {
    tcp::acceptor acceptor;
    asio::steady_timer pause;
  };

  void accept(const std::shared_ptr<Entrance>& entrance) {
    if (!entrance->acceptor.is_open()) {
      return;
    }
    EventLoop& loop = *loops_[accepted_++ % loops_.size()];
    entrance->acceptor.async_accept(loop.context(), [this, entrance, &loop](error_code failure, Socket socket) {
      if (!entrance->acceptor.is_open()) {
        return;
      }
      if (failure) {
        // Most likely the process is out of descriptors, and trying again at once would spin.
        entrance->pause.expires_after(std::chrono::milliseconds(50));
        entrance->pause.async_wait([this, entrance](error_code /*cancelled*/) { accept(entrance); });
        return;
      }
      loop.adopt(std::move(socket));
      accept(entrance);
    });
  }

  const Connection::Setup setup_;
  Occupancy occupancy_;
  std::vector<std::unique_ptr<EventLoop>> loops_;
  std::shared_ptr<Entrance> entrance_;
  std::uint16_t port_ = 0;
  std::size_t accepted_ = 0;
};

}  // namespace

Result<bool> is_loopback(const std::string& host) {
  asio::io_context context;
  error_code failure;
  const auto found = tcp::resolver(context).resolve(host, "0", failure);
  if (failure) {
    return fail(ErrorKind::io, "cannot listen on {}: {}", host, failure.message());
  }
  return std::all_of(found.begin(), found.end(),
                     [](const auto& entry) { return entry.endpoint().address().is_loopback(); });
}

Result<std::unique_ptr<Server>> Server::start(const ServerOptions& options, std::shared_ptr<Handler> handler) {
  TlsAcceptor tls;
  if (!options.tls_certificate.empty() || !options.tls_key.empty()) {
    tls = TRY(make_tls_acceptor(options.tls_certificate, options.tls_key));
  }
  auto listener = std::make_unique<Listener>(options, std::move(handler), std::move(tls));
  TRY(listener->listen());
  return listener;
}

}  // namespace millrace::http
