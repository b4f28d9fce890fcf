#include "api/gate.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "http/origin.hpp"
#include "http/server.hpp"
#include "http/stream.hpp"
#include "query/glob.hpp"

namespace millrace::api {
namespace {

using access::CallerPointer;

Gate::Verdict refused(std::uint16_t status, std::string reason) {
  return std::unexpected(Refusal(status, "security_exception", std::move(reason)));
}

Gate::Verdict verdict_on(Result<CallerPointer> found) {
  CallerPointer caller = TRY(std::move(found));
  return caller ? caller : refused(401, "the credential is not valid");
}

std::pair<std::string, std::string> cut(std::string_view text, char separator) {
  return absl::StrSplit(std::string(text), absl::MaxSplits(separator, 1));
}

/// Reads `NAME:SECRET` in Base64, as `Basic` and Elasticsearch's `ApiKey` have it.
std::pair<std::string, std::string> name_and_secret(const std::string& encoded) {
  std::string plain;
  return cut(absl::Base64Unescape(encoded, &plain) ? plain : "", ':');
}

}  // namespace

Result<std::unique_ptr<Gate>> Gate::make(const config::NodeConfig& config, const Log& log) {
  const std::optional<access::Credentials> credentials = TRY(access::read_credentials(config.credentials_file()));
  if (!credentials && config.http.credentials) {
    return fail(ErrorKind::not_found, "there is no credentials file {}; `millrace credential create` makes it",
                config.credentials_file());
  }
  if (!TRY(http::is_loopback(config.listen.host))) {
    if (!credentials && !config.http.insecure) {
      return fail(ErrorKind::invalid_argument,
                  "refusing to listen on {} with no credentials: make one with `millrace credential create`, or pass "
                  "--insecure to let anyone who can reach the node read and delete its logs",
                  config.listen.host);
    }
    if (!credentials || config.http.tls_certificate.empty()) {
      log.warning("node exposed",
                  {{"reason", credentials ? "credentials are sent without TLS" : "it has no credentials"}});
    }
  }
  return std::make_unique<Gate>(config, credentials, log);
}

Gate::Gate(const config::NodeConfig& config, const std::optional<access::Credentials>& credentials, const Log& log)
    : insecure_(config.http.insecure),
      host_patterns_(config.http.allowed_hosts),
      keyring_(config.credentials_file(), credentials, log, [this] { finish_revoked_streams(); }) {
  host_patterns_.insert(host_patterns_.end(),
                        {"localhost", "*.localhost", "", absl::AsciiStrToLower(config.listen.host)});
}

void Gate::admit(const http::Request& request, access::Need need, const std::function<void(Verdict)>& done) {
  const bool is_open = keyring_.is_open();
  if (is_open && !answers_to(http::host_name(request))) {
    done(refused(403, fmt::format("a node with no credentials answers to the name [{}] only if it is an [allowed_host]",
                                  http::host_name(request))));
  } else if (need == access::Need::nothing) {
    done(nobody_);
  } else if (http::is_cross_origin(request)) {
    // Any web page can make its visitor's browser send a request, with the password that the browser has kept.
    done(refused(403, "a browser may not send this request from another site"));
  } else if (is_open) {
    done(anyone_);
  } else {
    identify(request, done);
  }
}

/// A page whose own name has been pointed at the node passes for the same origin, and only that name gives it away.
/// Nobody can register an address, nor a name of one label such as a container has.
bool Gate::answers_to(const std::string& host) const {
  return http::is_ip_address(host) || (insecure_ && !host.contains('.')) || query::fits_any_glob(host_patterns_, host);
}

void Gate::identify(const http::Request& request, const std::function<void(Verdict)>& done) {
  auto [scheme, value] = cut(request.header("authorization"), ' ');
  absl::AsciiStrToLower(&scheme);
  absl::StripAsciiWhitespace(&value);
  if (scheme != "bearer" && scheme != "apikey" && scheme != "basic") {
    done(refused(401, "this node needs a credential, in an Authorization header of Bearer, ApiKey or Basic"));
    return;
  }
  CallerPointer caller = scheme == "basic" ? nullptr : keyring_.find_token(value);
  if (caller || scheme == "bearer") {
    done(verdict_on(std::move(caller)));
    return;
  }
  auto [name, secret] = name_and_secret(value);
  caller = keyring_.find_token(secret);
  if (caller || scheme == "apikey") {
    done(verdict_on(std::move(caller)));
    return;
  }
  keyring_.check_password(std::move(name), std::move(secret), request.abandoned,
                          [done](Result<CallerPointer> found) { done(verdict_on(std::move(found))); });
}

void Gate::watch(CallerPointer caller, const std::shared_ptr<http::Stream>& stream) {
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(streams_, [](const auto& watched) { return watched.second.expired(); });
    streams_.emplace_back(std::move(caller), stream);
  }
  finish_revoked_streams();  // The change may have come since the caller was admitted.
}

void Gate::finish_revoked_streams() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [caller, watched] : streams_) {
    if (const auto stream = watched.lock(); stream && caller != nobody_ && !keyring_.honours(caller)) {
      stream->finish();
    }
  }
}

std::string challenge_for(const http::Request& request) {
  // Offered `Basic`, a browser would lay its own dialog over a page that asks for a credential itself.
  const bool from_page =
      request.header("user-agent").starts_with("Mozilla/") &&
      (request.header("sec-fetch-mode") == "cors" || !request.header("accept").starts_with("text/html"));
  return from_page ? R"(Bearer realm="millrace")"
                   : R"(Basic realm="millrace", charset="UTF-8", Bearer realm="millrace", ApiKey)";
}

}  // namespace millrace::api
