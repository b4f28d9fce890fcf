#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/call.hpp"
#include "http/handler.hpp"

namespace millrace::api {

/// Replies, now or later, or else returns the failure to refuse the request with. It runs on a thread that serves many
/// connections, so it must not wait or compute for long.
using Endpoint = std::function<Result<>(Call&)>;

/// Finds the endpoint of each request. Add every route before the server starts.
///
/// `methods` is a list such as `GET POST`, where GET brings HEAD with it. In a pattern such as `{index}/_doc/{id}`, a
/// name in braces stands for one segment; `{index}` does not take one that starts with an underscore, except `_all`.
/// Of two patterns that fit, the one that is first to have a plain segment where the other has a name wins.
class Router final : public http::Handler {
 public:
  explicit Router(Services services) : services_(std::move(services)) {}

  /// At the root, and under `/api/v1/_elastic`.
  void elastic(std::string_view methods, std::string_view pattern, const Endpoint& endpoint);

  /// Under `/api/v1`.
  void quickwit(std::string_view methods, std::string_view pattern, const Endpoint& endpoint);

  /// At the root only, with Quickwit's errors.
  void root(std::string_view methods, std::string_view pattern, const Endpoint& endpoint);

  [[nodiscard]] const Services& services() const { return services_; }

  void handle(http::Request request, http::Responder respond) override;
  [[nodiscard]] http::Response refusal(const Error& error) const override;

 private:
  struct Route {
    std::vector<std::string> methods;
    std::vector<std::string> segments;
    Dialect dialect = Dialect::elastic;
    Endpoint endpoint;
  };

  void add(std::string_view methods, const std::string& pattern, Dialect dialect, const Endpoint& endpoint);
  [[nodiscard]] Refusal no_route(const http::Request& request, const http::Target& target) const;

  Services services_;
  std::vector<Route> routes_;  ///< In order of precedence.
};

}  // namespace millrace::api
