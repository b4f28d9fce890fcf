#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "access/caller.hpp"
#include "api/refusal.hpp"
#include "api/services.hpp"
#include "base/catching.hpp"
#include "http/handler.hpp"
#include "http/target.hpp"
#include "query/options.hpp"

namespace millrace::api {

using access::Need;

/// The limit on a body that is not documents.
inline constexpr std::size_t max_request_bytes = 1 << 20;

/// The names in a route's pattern, with what the path has in their places.
using PathArguments = std::vector<std::pair<std::string_view, std::string>>;

/// One request on its way to a reply. One thread at a time may use it.
///
/// The router has checked the caller's scope, and each plain name in the path's `{index}`. Every other name, pattern or
/// alias must become an index through `search::select_targets` (which `take_targets` and `take_indexes` call) or
/// `find_destination` (which `take_in` calls), and they need `caller()`. Lest a route forget, one that needs `read`,
/// `write` or `admin` and names no index in its path cannot succeed for a caller limited to some until it has asked
/// that.
class Call : public std::enable_shared_from_this<Call> {
 public:
  Call(const Services& services, Dialect dialect, http::Request request, http::Target target, PathArguments path,
       http::Responder respond);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const Services& services;
  http::Request request;

  /// Who is asking. Check with it any name that comes from the body or goes into a listing.
  [[nodiscard]] const access::Caller& caller() const;

  /// For the router: fails as `forbidden` unless the caller may go on to the endpoint.
  Result<> authorize(access::CallerPointer caller, Need need);

  /// What the path has where the route has `{name}`, or nothing.
  [[nodiscard]] std::string_view path(std::string_view name) const;

  /// The URL's parameters. An endpoint takes those that it heeds, and calls `finish` on them before it acts.
  query::Options& url() { return url_; }

  /// Takes the parameters that every endpoint has, which shape the reply.
  Result<> take_common_parameters();

  /// The decoded body, of at most `max_request_bytes`. Call it once.
  Result<std::string> take_body();

  /// In a cluster, what that gave.
  [[nodiscard]] const std::string& taken_body() const { return taken_body_; }

  /// Takes the body as JSON. No body counts as an empty object.
  Result<query::Json> take_json();

  [[nodiscard]] std::chrono::microseconds elapsed() const;
  [[nodiscard]] std::int64_t took() const { return elapsed().count() / 1'000; }

  /// Adds a header to the reply that is to come, or replaces a usual one that is spelt the same.
  void set_header(std::string name, std::string value);

  void reply(std::string json, std::uint16_t status = 200);
  void reply_as(std::string media_type, std::string body, std::uint16_t status = 200);
  void refuse(const Refusal& refusal);

  /// Replies as another node has, which has checked the caller's rights itself.
  void pass_on(http::Response response) const { respond_(std::move(response)); }

  /// Starts a 200 whose body is written piece by piece (see http/stream.hpp). Dropping the last copy of the pointer
  /// finishes it. The call need not be kept.
  std::shared_ptr<http::Stream> reply_stream(std::string media_type);

  /// Replies with the object that `fill` writes the members of, unless that gives a failure.
  template <class Fill>
  Result<> reply_with(Fill&& fill) {
    JsonWriter json;
    if constexpr (std::is_void_v<decltype(fill(json))>) {
      json.object([&] { fill(json); });
    } else {
      TRY(json.object([&] { return fill(json); }));
    }
    reply(json.take());
    return {};
  }

  /// Runs a step of the endpoint that gives a `Result<>`, and refuses the request if it fails.
  template <class Step>
  void attempt(Step&& step) {
    if (Result<> outcome = catching(step); !outcome) {
      refuse(std::move(outcome.error()));
    }
  }

  /// A callback that keeps the call alive, refuses it on a failure, and otherwise attempts `next` with the value.
  template <class T = void, class Next>
  Callback<T> then(Next next) {
    return [self = shared_from_this(), next = std::move(next)](Result<T> outcome) mutable {
      self->attempt([&]() -> Result<> { return std::move(outcome).and_then(next); });
    };
  }

 private:
  void send(http::Response response);

  Dialect dialect_;
  PathArguments path_;
  query::Json parameters_;
  query::Options url_;
  http::Responder respond_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  access::CallerPointer caller_;
  mutable std::atomic<bool> indexes_unchecked_ = false;
  std::vector<http::Header> headers_;
  bool pretty_ = false;
  std::string filter_path_;
  std::string taken_body_;
};

/// With the headers that every response has.
http::Response make_response(std::uint16_t status, std::string media_type, std::string body);

}  // namespace millrace::api
