#include "api/router.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "api/gate.hpp"
#include "http/limits.hpp"

namespace millrace::api {
namespace {

using Segments = std::vector<std::string>;

constexpr Metric request_count{"millrace_http_requests_total", "Replies, by their route and status."};
constexpr Metric request_seconds{"millrace_http_seconds_total", "Time from the ends of requests to their replies."};

/// `route` is a pattern, since the paths that clients choose would make series without end.
http::Responder counted(Metrics& metrics, std::string route, http::Responder respond) {
  return [&metrics, route = std::move(route), respond = std::move(respond),
          start = std::chrono::steady_clock::now()](http::Response response) {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    const std::uint16_t status = response.status;
    respond(std::move(response));
    metrics.count(request_count, {{"route", route}, {"status", std::to_string(status)}});
    metrics.count(request_seconds, {{"route", route}}, time.count());
  };
}

bool is_name(const std::string& segment) {
  return segment.starts_with('{');
}

bool fits(const Segments& pattern, const Segments& path) {
  return std::ranges::equal(pattern, path, [](const std::string& wanted, const std::string& given) {
    return is_name(wanted) ? wanted != "{index}" || !given.starts_with('_') || given == "_all" : wanted == given;
  });
}

PathArguments arguments(const Segments& pattern, const Segments& path) {
  PathArguments found;
  for (std::size_t place = 0; place < pattern.size(); ++place) {
    if (is_name(pattern[place])) {
      found.emplace_back(std::string_view(pattern[place]).substr(1, pattern[place].size() - 2), path[place]);
    }
  }
  return found;
}

Dialect dialect_of(const Segments& path) {
  const bool native = path.size() > 2 && path[0] == "api" && path[1] == "v1" && path[2] != "_elastic";
  return native ? Dialect::quickwit : Dialect::elastic;
}

std::optional<Refusal> check_media_type(const http::Request& request) {
  const std::string_view type = request.header("content-type");
  if (type.contains("smile") || type.contains("cbor")) {
    return Refusal(406, "media_type_header_exception", fmt::format("Content-Type [{}] is not supported", type));
  }
  return std::nullopt;
}

/// Bodies share one budget from when they are announced, so only those who may write can claim much of it, and those
/// with no credential none.
Result<> check_announced_body(const http::Request& head, Need need) {
  if (need == Need::nothing) {
    return fail(ErrorKind::too_large, "this route takes no request body");
  }
  std::uint64_t length = 0;
  if (need != Need::write && absl::SimpleAtoi(std::string(head.header("content-length")), &length) &&
      length > max_request_bytes) {
    return http::body_too_large(max_request_bytes);
  }
  return {};
}

}  // namespace

void Router::elastic(std::string_view methods, std::string_view pattern, Need need, std::string_view summary,
                     const Endpoint& endpoint) {
  add(methods, std::string(pattern), {{}, {}, Dialect::elastic, need, std::string(summary), endpoint});
  add(methods, fmt::format("api/v1/_elastic/{}", pattern),
      {{}, {}, Dialect::elastic, need, std::string(summary), endpoint});
}

void Router::quickwit(std::string_view methods, std::string_view pattern, Need need, std::string_view summary,
                      const Endpoint& endpoint) {
  add(methods, fmt::format("api/v1/{}", pattern), {{}, {}, Dialect::quickwit, need, std::string(summary), endpoint});
}

void Router::root(std::string_view methods, std::string_view pattern, Need need, std::string_view summary,
                  const Endpoint& endpoint) {
  add(methods, std::string(pattern), {{}, {}, Dialect::quickwit, need, std::string(summary), endpoint});
}

void Router::add(std::string_view methods, const std::string& pattern, Route route) {
  route.methods = absl::StrSplit(std::string(methods), ' ');
  route.segments = absl::StrSplit(pattern, '/', absl::SkipEmpty());
  if (std::ranges::contains(route.methods, "GET")) {
    route.methods.emplace_back("HEAD");
  }
  const auto goes_before = [](const Route& one, const Route& other) {
    return std::ranges::lexicographical_compare(one.segments, other.segments, {}, is_name, is_name);
  };
  routes_.insert(std::ranges::upper_bound(routes_, route, goes_before), std::move(route));
}

void Router::handle(http::Request request, http::Responder respond) {
  admit(std::move(request), std::move(respond), [](Call& call, const Route& route) {
    return call.take_common_parameters().and_then([&] { return route.endpoint(call); });
  });
}

void Router::screen(http::Request head, const std::function<void(std::optional<http::Response>)>& verdict) {
  admit(std::move(head), verdict, [verdict](Call& call, const Route& route) -> Result<> {
    TRY(check_announced_body(call.request, route.need));
    verdict(std::nullopt);
    return {};
  });
}

void Router::admit(http::Request request, http::Responder respond,
                   std::function<Result<>(Call&, const Route&)> next) const {
  Result<http::Target> target = http::parse_target(request.target);
  if (!target) {
    respond(refusal(target.error()));
    return;
  }
  const auto route = std::ranges::find_if(routes_, [&](const Route& candidate) {
    return fits(candidate.segments, target->segments) && std::ranges::contains(candidate.methods, request.method);
  });
  const bool found = route != routes_.end();
  std::optional<Refusal> refused = found ? check_media_type(request) : no_route(request, *target);
  const Dialect dialect = found ? route->dialect : dialect_of(target->segments);
  PathArguments path = found ? arguments(route->segments, target->segments) : PathArguments();
  respond =
      counted(services_.metrics, found ? fmt::format("/{}", fmt::join(route->segments, "/")) : "", std::move(respond));
  const auto call = std::make_shared<Call>(services_, dialect, std::move(request), std::move(*target), std::move(path),
                                           std::move(respond));
  auto go_on = [call, route, refused = std::move(refused), next = std::move(next)](const Gate::Verdict& caller) {
    if (!caller || refused) {
      call->refuse(caller ? *refused : caller.error());
      return;
    }
    call->attempt([&] { return call->authorize(*caller, route->need).and_then([&] { return next(*call, *route); }); });
  };
  services_.gate.admit(call->request, found ? route->need : Need::credential, std::move(go_on));
}

Refusal Router::no_route(const http::Request& request, const http::Target& target) const {
  std::set<std::string> allowed;
  for (const Route& route : routes_) {
    if (fits(route.segments, target.segments)) {
      allowed.insert(route.methods.begin(), route.methods.end());
    }
  }
  std::string reason = fmt::format("[{} /{}] is not supported", request.method, absl::StrJoin(target.segments, "/"));
  if (!allowed.empty()) {
    return {405, "illegal_argument_exception",
            fmt::format("{}; use one of [{}]", reason, absl::StrJoin(allowed, ", "))};
  }
  return Error{dialect_of(target.segments) == Dialect::quickwit ? ErrorKind::not_found : ErrorKind::unsupported,
               std::move(reason)};
}

http::Response Router::refusal(const Error& error) const {
  Refusal refused(error);
  if (error.kind == http::too_many_connections) {
    refused = {429, "es_rejected_execution_exception", error.message};
  } else if (error.kind == ErrorKind::timed_out) {
    refused.status = 408;  // It is the client that was slow.
  }
  services_.metrics.count(request_count, {{"route", ""}, {"status", std::to_string(refused.status)}});
  return make_response(refused.status, "application/json",
                       json_object([&](JsonWriter& json) { refused.write_members(Dialect::elastic, json); }));
}

}  // namespace millrace::api
