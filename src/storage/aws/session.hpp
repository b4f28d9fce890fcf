#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/completion.hpp"
#include "base/randomness.hpp"
#include "storage/aws/http_client.hpp"
#include "storage/aws/settings.hpp"
#include "storage/aws/url.hpp"

namespace millrace::storage::aws {

class CredentialCache;
struct Credentials;

/// A request to an AWS service. It must be safe to send more than once.
struct Call {
  std::string service;   ///< Such as `s3` or `sqs`.
  std::string region{};  ///< Empty for that of the settings.
  std::string method = "GET";
  Url url{};
  Headers headers{};
  std::string_view body{};                       ///< Must stay valid until the outcome is known.
  Duration patience = std::chrono::seconds(15);  ///< How long the server may stall. A long poll needs more.
  bool may_fail_after_200 = false;               ///< S3 ends some replies that began well with an `<Error>`.
  std::stop_token stop{};
  std::uint64_t hedged_bytes = 0;  ///< As in `HttpRequest`.
};

struct Answer : HttpResponse {
  bool repeated = false;  ///< An earlier attempt may have taken effect, whatever this one says.
};

/// Signs calls with credentials that it keeps fresh, and repeats those that fail in passing, with jittered back-off,
/// for up to half a minute. One serves a whole process. Thread-safe.
///
/// A lasting refusal, such as a 404, is an `Answer`; `Refusal` reads it. A call that runs out of attempts fails as
/// `unavailable`, or as `unknown_outcome` if it may have changed something.
class Session {
 public:
  /// Does no network I/O. With no `http` it uses libcurl.
  static Result<std::unique_ptr<Session>> create(Variables environment, const Clock& clock, Randomness& randomness,
                                                 std::unique_ptr<HttpClient> http = nullptr);

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// Returns at once. `done` runs on a thread that all calls share: it must not wait, nor destroy the session.
  void call_async(Call call, Callback<Answer> done);

  Result<Answer> call(Call call);

  /// Cancels every call, now and from now on.
  void shut_down() { http_->shut_down(); }

 private:
  class Attempts;

  Session(Settings settings, int max_attempts, const Clock& clock, Randomness& randomness,
          std::unique_ptr<HttpClient> http);

  [[nodiscard]] Result<Credentials> fetch_credentials() const;

  const Settings settings_;
  const int max_attempts_;
  const Clock& clock_;
  Randomness& randomness_;
  const std::unique_ptr<HttpClient> http_;
  const std::unique_ptr<CredentialCache> credentials_;
};

}  // namespace millrace::storage::aws
