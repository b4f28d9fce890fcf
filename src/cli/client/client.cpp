#include "cli/client/client.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdlib>

#include "base/randomness.hpp"
#include "cli/interruption.hpp"
#include "config/units.hpp"
#include "query/options.hpp"
#include "storage/file.hpp"

namespace millrace::cli {
namespace {

using query::Json;
using namespace std::chrono_literals;

std::string flag(const Peer& peer, std::string_view name) {
  return fmt::format("{}{}", peer.flag_prefix, name);
}

std::string variable(const Peer& peer, std::string_view name) {
  return fmt::format("{}{}", peer.variable_prefix, name);
}

/// From the file that a flag names, or else from the environment. Empty if there is none.
Result<std::string> read_secret(const Arguments& arguments, const std::string& file_flag, const std::string& name) {
  if (const auto path = arguments.find(file_flag)) {
    std::string secret = TRY(storage::read_file(*path));
    secret.erase(secret.find_last_not_of("\r\n") + 1);
    if (secret.empty()) {
      return fail(ErrorKind::invalid_argument, "{} is empty", *path);
    }
    return secret;
  }
  const char* secret = std::getenv(name.c_str());
  return secret != nullptr ? secret : "";
}

Result<std::string> read_authorization(const Arguments& arguments, const Peer& peer) {
  const std::string token = TRY(read_secret(arguments, flag(peer, "token-file"), variable(peer, "TOKEN")));
  const std::string key = TRY(read_secret(arguments, flag(peer, "api-key-file"), variable(peer, "API_KEY")));
  const std::string password = TRY(read_secret(arguments, flag(peer, "password-file"), variable(peer, "PASSWORD")));
  const std::string user = arguments.get(flag(peer, "user"));
  if (int{!token.empty()} + int{!key.empty()} + int{!user.empty()} > 1) {
    return fail(ErrorKind::invalid_argument, "give only one of a token, an API key and a user; see also {}",
                variable(peer, "*"));
  }
  if (!user.empty() && password.empty()) {
    return fail(ErrorKind::invalid_argument, "a user needs a password, in {} or the file of {}",
                variable(peer, "PASSWORD"), flag(peer, "password-file"));
  }
  if (!user.empty()) {
    return "Basic " + absl::Base64Escape(user + ':' + password);
  }
  return !token.empty() ? "Bearer " + token : !key.empty() ? "ApiKey " + key : "";
}

Result<storage::aws::Url> read_url(const Arguments& arguments, const Peer& peer) {
  const std::string text = arguments.get(peer.url_flag, std::string(peer.default_url));
  if (text.contains('@')) {
    return fail(ErrorKind::invalid_argument, "{} cannot hold credentials; give {} and {}", peer.url_flag,
                flag(peer, "user"), variable(peer, "PASSWORD"));
  }
  return about(peer.url_flag, storage::aws::parse_url(!text.contains("://") ? "http://" + text : text));
}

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

Parameters peer_parameters(const Peer& peer) {
  const auto secret = [&](std::string_view name, std::string_view what, std::string_view usual) {
    return Parameter{flag(peer, name), "FILE", fmt::format("Holds {}; or set {}", what, variable(peer, usual))};
  };
  return {
      {.name = std::string(peer.url_flag),
       .value = "URL",
       .help = peer.default_url.empty() ? "The server to read from" : fmt::format("The node [{}]", peer.default_url),
       .required = peer.default_url.empty(),
       .variable = std::string(peer.url_variable)},
      secret("token-file", "a bearer token", "TOKEN"),
      secret("api-key-file", "an API key", "API_KEY"),
      {.name = flag(peer, "user"), .value = "NAME", .help = "For basic auth", .variable = variable(peer, "USER")},
      secret("password-file", "the user's password", "PASSWORD"),
      {.name = flag(peer, "ca-file"),
       .value = "FILE",
       .help = "The certificates to trust for https [the system's]",
       .variable = variable(peer, "CA_FILE")},
  };
}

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
  client.http_ = storage::aws::make_http_client(arguments.get(flag(peer, "ca-file")));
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
    const std::string hint = is_untrusted ? fmt::format(" (see {})", flag(*peer_, "ca-file"))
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
    reason += fmt::format(" (set {}, or see --help)", variable(*peer_, "TOKEN"));
  }
  return fail({kind_of(reply->status), std::move(reason)});
}

const Json& member(const Json& json, std::initializer_list<std::string_view> path) {
  static const Json none;
  const Json* at = &json;
  for (const std::string_view key : path) {
    const auto found = std::ranges::find(at->children, key, &Json::key);
    if (!at->is_object() || found == at->children.end()) {
      return none;
    }
    at = &*found;
  }
  return *at;
}

std::uint64_t count_in(const Json& json) {
  return query::as_count(json).value_or(0);
}

std::string reason_in(const Json& reply) {
  const Json& error = member(reply, {"error"});
  const std::vector<Json>& causes = member(error, {"root_cause"}).children;
  for (const Json* reason : {&member(causes.empty() ? error : causes.front(), {"reason"}), &member(error, {"reason"}),
                             &error, &member(reply, {"message"})}) {
    if (!reason->text.empty()) {
      return reason->text;
    }
  }
  return {};
}

Result<Json> parse_reply(std::string_view body) {
  return query::parse_json(body, "the server's reply", query::max_reply_depth).transform_error(as_failure);
}

}  // namespace millrace::cli
