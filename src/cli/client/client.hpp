#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "cli/client/peer.hpp"
#include "cli/client/replies.hpp"
#include "cli/command.hpp"
#include "storage/aws/http_client.hpp"
#include "storage/aws/url.hpp"

namespace millrace::cli {

using Reply = Result<storage::aws::HttpResponse>;

struct Request {
  std::string method = "GET";
  std::vector<std::string> path{};  ///< Its segments.
  storage::aws::Parameters query{};
  std::string body{};
  std::string media_type = "application/json";
  std::function<void(std::string_view)> take_piece{};  ///< As in `HttpRequest`.
  std::stop_token stop{};
};

/// How long to wait for any server.
Parameters patience_parameters();

/// The waits between the attempts at one request, which double and have some jitter.
class Backoff {
 public:
  explicit Backoff(Duration limit) : limit_(limit) {}

  /// How long to wait after this reply, or nothing once failures have gone on for the limit.
  std::optional<Duration> after(const Reply& reply);

 private:
  Duration limit_;
  Duration step_ = std::chrono::milliseconds(100);
  std::optional<std::chrono::steady_clock::time_point> first_failure_;
};

/// Talks to one server. Requests that are under way when it goes are cancelled.
class Client {
 public:
  static Result<Client> open(const Arguments& arguments, const Peer& peer);

  /// Sends a request once, after `delay`.
  std::future<Reply> start(const std::shared_ptr<const Request>& request, Duration delay = {});

  /// Gives the body of a success. It tries again while a server that has been reached says that it did nothing.
  Result<std::string> fetch(Request request);
  Result<query::Json> ask(Request request);

  /// Takes the body out of a success. Otherwise the kind tells what became of the request: `unavailable` if nothing was
  /// done, and `unknown_outcome` if something may have been.
  Result<std::string> body_of(Reply& reply);

  [[nodiscard]] Duration retry_limit() const { return retry_limit_; }

 private:
  Client() = default;

  const Peer* peer_ = nullptr;
  storage::aws::Url url_;
  std::string authorization_;
  Duration patience_{};
  Duration retry_limit_{};
  bool reached_ = false;
  std::unique_ptr<storage::aws::HttpClient> http_;
};

}  // namespace millrace::cli
