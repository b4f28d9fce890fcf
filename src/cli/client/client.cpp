#include "cli/client/client.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "base/randomness.hpp"
#include "cli/interruption.hpp"
#include "config/units.hpp"

namespace millrace::cli {
namespace {

using query::Json;
using namespace std::chrono_literals;

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "[::1]" || host.starts_with("127.");
}

ErrorKind kind_of(int status) {
  switch (status) {
    case 400:
      return ErrorKind::invalid_argument;
    case 404:
      return ErrorKind::not_found;
    case 429:
    case 503:
      return ErrorKind::unavailable;
    default:
      return status >= 500 ? ErrorKind::unknown_outcome : ErrorKind::io;
  }
}

}  // namespace

Parameters patience_parameters() {
  return {
      {"--timeout", "TIME", "How long a reply may take to start [2m]"},
      {"--retry-for", "TIME", "How long to keep trying when the server is busy or has gone [2m]"},
  };
}

std::optional<Duration> Backoff::after(const Reply& reply) {
  const auto now = std::chrono::steady_clock::now();
  first_failure_ = first_failure_.value_or(now);
  const Duration left = limit_ - (now - *first_failure_);
  if (left <= Duration() || is_interrupted()) {
    return std::nullopt;
  }
  Duration wait = (step_ / 2) + Duration(SystemRandomness().next() % (step_.count() / 2));
  step_ = std::min<Duration>(2 * step_, 5s);
  if (std::uint32_t seconds = 0; reply && absl::SimpleAtoi(reply->header("retry-after"), &seconds)) {
    wait = std::max<Duration>(wait, std::chrono::seconds(seconds));
  }
  return std::min(wait, left);
}

Result<Client> Client::open(const Arguments& arguments, const Peer& peer) {
  Client client;
  client.peer_ = &peer;
  client.url_ = TRY(read_url(arguments, peer));
  client.authorization_ = TRY(read_authorization(arguments, peer));
  client.patience_ = TRY(about("--timeout", config::parse_duration(arguments.get("--timeout", "2m"))));
  client.retry_limit_ = TRY(about("--retry-for", config::parse_duration(arguments.get("--retry-for", "2m"))));
  client.http_ = storage::aws::make_http_client(arguments.get(peer.flag("ca-file")));
  return client;
}

std::future<Reply> Client::start(const std::shared_ptr<const Request>& request, Duration delay) {
  const auto promise = std::make_shared<std::promise<Reply>>();
  std::future<Reply> reply = promise->get_future();
  storage::aws::Url url = url_;
  url.query = request->query;
  for (const std::string& segment : request->path) {
    if (segment.find_first_not_of('.') == std::string::npos || segment.contains('/')) {
      promise->set_value(fail(ErrorKind::invalid_argument, "[{}] is not a valid name", segment));
      return reply;
    }
    url.path += '/' + segment;
  }
  storage::aws::Headers headers;
  if (!request->body.empty()) {
    headers["content-type"] = request->media_type;
  }
  if (!authorization_.empty()) {
    headers["authorization"] = authorization_;
  }
  http_->send_async({.method = request->method,
                     .url = url.to_string(),
                     .headers = std::move(headers),
                     .body = request->body,
                     .patience = patience_,
                     .delay = delay,
                     .bypass_proxy = is_loopback(url.host),
                     .stop = request->stop,
                     .take_piece = request->take_piece},
                    [promise, request](Reply outcome) { promise->set_value(std::move(outcome)); });
  return reply;
}

Result<std::string> Client::fetch(Request request) {
  const auto shared = std::make_shared<const Request>(std::move(request));
  Backoff backoff(retry_limit_);
  for (std::optional<Duration> wait = Duration();;) {
    Reply reply = start(shared, *wait).get();
    Result<std::string> body = body_of(reply);
    const bool may_pass = !body && body.error().kind == ErrorKind::unavailable && reached_;
    wait = may_pass ? backoff.after(reply) : std::nullopt;
    if (!wait) {
      return body;
    }
  }
}

Result<Json> Client::ask(Request request) {
  return parse_reply(TRY(fetch(std::move(request))));
}

Result<std::string> Client::body_of(Reply& reply) {
  if (!reply && reply.error().kind == ErrorKind::invalid_argument) {
    return fail(reply.error());
  }
  if (!reply) {
    const bool is_untrusted = reply.error().message.contains("certificate problem");
    const std::string hint = is_untrusted ? fmt::format(" (see {})", peer_->flag("ca-file"))
                             : reached_   ? ""
                                          : fmt::format(" (see {})", peer_->url_flag);
    return fail(reply.error().kind, "no reply from {}://{}: {}{}", url_.scheme, url_.authority(), reply.error().message,
                hint);
  }
  reached_ = true;
  if (reply->ok()) {
    return std::move(reply->body);
  }
  std::string reason = reason_in(parse_reply(reply->body).value_or(Json()));
  if (reason.empty()) {
    reason = fmt::format("{} answered with status {}", url_.authority(), reply->status);
  }
  if (reply->status == 401 && authorization_.empty()) {
    reason += fmt::format(" (set {}, or see --help)", peer_->variable("TOKEN"));
  }
  return fail({kind_of(reply->status), std::move(reason)});
}

}  // namespace millrace::cli
