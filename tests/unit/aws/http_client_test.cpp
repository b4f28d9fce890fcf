#include "storage/aws/http_client.hpp"

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <poll.h>
#include <unistd.h>

#include <deque>

#include "storage/aws/awaited.hpp"
#include "storage/aws/hedging.hpp"

namespace millrace::storage::aws {
namespace {

using namespace std::chrono_literals;

/// One end of a loopback connection, or a listener. No wait on it lasts longer than a minute.
class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[nodiscard]] bool has_input(int milliseconds = 60'000) const {
    pollfd wanted{descriptor_, POLLIN, 0};
    return ::poll(&wanted, 1, milliseconds) == 1;
  }

  /// Stops early if the client hangs up.
  [[nodiscard]] std::string read_request() const {
    std::string head;
    for (char byte = 0; !head.ends_with("\r\n\r\n") && has_input() && ::read(descriptor_, &byte, 1) == 1;) {
      head += byte;
    }
    return head;
  }

  void reply(std::string_view body) const {
    const std::string text =
        fmt::format("HTTP/1.1 200 OK\r\nETag: x\r\nContent-Length: {}\r\n\r\n{}", body.size(), body);
    REQUIRE(::send(descriptor_, text.data(), text.size(), MSG_NOSIGNAL) > 0);
  }

 private:
  int descriptor_;
};

struct Loopback {
  Loopback() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    REQUIRE(::bind(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(::getsockname(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
    url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  }

  void listen() const { REQUIRE(::listen(listener.descriptor(), SOMAXCONN) == 0); }

  Socket& accept() {
    REQUIRE(listener.has_input());
    return connections.emplace_back(::accept(listener.descriptor(), nullptr, nullptr));
  }

  Awaited<HttpResponse>& start(HttpRequest request = {}) {
    request.url.insert(0, url);
    request.bypass_proxy = true;
    return outcomes.emplace_back([&](auto done) { client->send_async(std::move(request), done); });
  }

  Socket listener{::socket(AF_INET, SOCK_STREAM, 0)};
  std::string url;
  std::deque<Socket> connections;
  std::deque<Awaited<HttpResponse>> outcomes;
  std::unique_ptr<HttpClient> client = make_http_client();
};

TEST_CASE_FIXTURE(Loopback, "many requests wait at once, and the next ones use their connections") {
  constexpr int requests = 100;
  listen();
  for (int round = 0; round < 2; ++round) {
    for (int number = 0; number < requests; ++number) {
      start({.url = fmt::format("/{}", number)});
    }
    std::vector<std::string> heads;
    heads.reserve(requests);
    for (int number = 0; number < requests; ++number) {
      heads.push_back((round == 0 ? accept() : connections[number]).read_request());
    }
    for (int number = requests - 1; number >= 0; --number) {
      connections[number].reply(heads[number]);
    }
    for (int number = 0; number < requests; ++number) {
      const HttpResponse response = outcomes[round * requests + number].get().value();
      CHECK(response.body.starts_with(fmt::format("GET /{} HTTP/1.1", number)));
      CHECK(response.header("etag") == "x");
    }
  }
  CHECK_FALSE(listener.has_input(0));
}

TEST_CASE_FIXTURE(Loopback, "a request whose kept connection closes is not sent again") {
  listen();
  Awaited<HttpResponse>& first = start();
  REQUIRE(accept().read_request().starts_with("GET"));
  connections[0].reply("");
  REQUIRE(first.get());

  Awaited<HttpResponse>& second = start({.method = "PUT"});
  REQUIRE(connections[0].read_request().starts_with("PUT"));
  connections.clear();
  CHECK(second.get().error().kind == ErrorKind::unknown_outcome);
  CHECK(accept().read_request().empty());
}

TEST_CASE_FIXTURE(Loopback, "a hedged request gets the first of its two replies, and hangs up on the other") {
  listen();
  Awaited<HttpResponse>& outcome = start({.patience = 1h, .hedged_bytes = 1});
  const std::string original = accept().read_request();
  CHECK(accept().read_request() == original);
  std::size_t winner = 0;
  SUBCASE("the original") {}
  SUBCASE("the copy") {
    winner = 1;
  }
  connections[winner].reply("first");
  CHECK(outcome.get().value().body == "first");
  CHECK(connections[1 - winner].has_input());
  CHECK(connections[1 - winner].read_request().empty());
}

TEST_CASE("a read is hedged after three times the usual wait for its size, and few reads are") {
  Hedging hedging;
  int copies = 0;
  for (int read = 0; read < 1'000; ++read) {
    hedging.record(1'000, read % 10 == 0 ? 5s : 200ms);
    copies += hedging.take_allowance() ? 1 : 0;
  }
  CHECK(std::chrono::abs(hedging.delay_for(1'000) - 600ms) < 70ms);
  CHECK(hedging.delay_for(8 << 20) > 4 * hedging.delay_for(1'000));
  CHECK(copies >= 50);
  CHECK(copies <= 60);
}

TEST_CASE_FIXTURE(Loopback, "a request that never left is known not to have happened") {
  CHECK(start({.method = "PUT"}).get().error().kind == ErrorKind::unavailable);
}

TEST_CASE_FIXTURE(Loopback, "a server that stalls runs out of patience") {
  listen();
  CHECK(start({.patience = 1s}).get().error().kind == ErrorKind::unknown_outcome);
}

TEST_CASE_FIXTURE(Loopback, "a header cannot hold a second one") {
  listen();
  CHECK(start({.headers = {{"if-match", "x\r\nrange: 1"}}}).get().error().kind == ErrorKind::io);
  CHECK_FALSE(listener.has_input(0));
}

TEST_CASE_FIXTURE(Loopback, "a stop cancels one request, and shutting down cancels all") {
  listen();
  const std::stop_source stop;
  Awaited<HttpResponse>& stopped = start({.patience = 1h, .stop = stop.get_token()});
  REQUIRE_FALSE(accept().read_request().empty());
  Awaited<HttpResponse>& delayed = start({.delay = 1h});
  stop.request_stop();
  CHECK(stopped.get().error().kind == ErrorKind::cancelled);
  client->shut_down();
  CHECK(delayed.get().error().kind == ErrorKind::cancelled);
  CHECK(start().get().error().kind == ErrorKind::cancelled);
}

}  // namespace
}  // namespace millrace::storage::aws
