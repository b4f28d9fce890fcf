#pragma once

#include <functional>
#include <optional>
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
///
/// `need` is checked before the endpoint runs; `Call` tells what is left to it. `summary` is the route's line in the
/// OpenAPI description, such as "Count the documents that match", under which openapi/description.yaml has the rest.
class Router final : public http::Handler {
 public:
  struct Route {
    std::vector<std::string> methods;
    std::vector<std::string> segments;
    Dialect dialect = Dialect::elastic;
    Need need = Need::admin_all;
    std::string summary;
    Endpoint endpoint;
  };

  explicit Router(Services services) : services_(std::move(services)) {}

  /// At the root, and under `/api/v1/_elastic`.
  void elastic(std::string_view methods, std::string_view pattern, Need need, std::string_view summary,
               const Endpoint& endpoint);

  /// Under `/api/v1`.
  void quickwit(std::string_view methods, std::string_view pattern, Need need, std::string_view summary,
                const Endpoint& endpoint);

  /// At the root only, with Quickwit's errors.
  void root(std::string_view methods, std::string_view pattern, Need need, std::string_view summary,
            const Endpoint& endpoint);

  [[nodiscard]] const Services& services() const { return services_; }

  /// In order of precedence.
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }

  void handle(http::Request request, http::Responder respond) override;
  void screen(http::Request head, const std::function<void(std::optional<http::Response>)>& verdict) override;
  [[nodiscard]] http::Response refusal(const Error& error) const override;

 private:
  void add(std::string_view methods, const std::string& pattern, Route route);

  /// Refuses the request, or calls `next` with its call and its route once the caller is authorized.
  void admit(http::Request request, http::Responder respond, std::function<Result<>(Call&, const Route&)> next) const;
  [[nodiscard]] Refusal no_route(const http::Request& request, const http::Target& target) const;

  Services services_;
  std::vector<Route> routes_;
};

}  // namespace millrace::api
