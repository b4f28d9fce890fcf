#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/completion.hpp"
#include "base/result.hpp"

namespace millrace::storage::aws {

/// Names are in lower case.
using Headers = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  std::string url{};
  Headers headers{};
  std::string_view body{};                       ///< Must stay valid until the outcome is known.
  Duration patience = std::chrono::seconds(15);  ///< How long the server may stall.
  Duration delay{};                              ///< How long to wait before sending.
  bool bypass_proxy = false;
  std::stop_token stop{};
  /// Unless 0, the size of the reply, and leave to send a copy if that is slow to come.
  std::uint64_t hedged_bytes = 0;
  /// If set, it is given the body of a success piece by piece, on the client's thread, and the body may stall for ever.
  std::function<void(std::string_view)> take_piece{};
};

struct HttpResponse {
  int status = 0;
  Headers headers{};
  std::string body{};

  [[nodiscard]] bool ok() const { return status / 100 == 2; }
  /// Empty if there is no such header.
  [[nodiscard]] std::string header(const std::string& name) const;
};

/// Sends each request at most once, unless it is hedged, and follows no redirect. Thread-safe.
///
/// A reply of any status is a success. A request that never left fails as `unavailable`, or as `io` if trying again
/// cannot help; one that left fails as `unknown_outcome`; one that was stopped fails as `cancelled`.
class HttpClient {
 public:
  virtual ~HttpClient() = default;

  /// Returns at once. `done` runs on a thread that all requests share, so it must not wait.
  virtual void send_async(HttpRequest request, Callback<HttpResponse> done) = 0;

  Result<HttpResponse> send(HttpRequest request);

  /// Cancels every request, now and from now on. No callback is running when it returns.
  virtual void shut_down() = 0;
};

/// A client on libcurl that keeps its connections and runs them all on one thread. With no `ca_bundle` it trusts the
/// system's certificates.
std::unique_ptr<HttpClient> make_http_client(std::string ca_bundle = {});

}  // namespace millrace::storage::aws
