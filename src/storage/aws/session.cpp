#include "storage/aws/session.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "storage/aws/awaited.hpp"
#include "storage/aws/credential_chain.hpp"
#include "storage/aws/reply.hpp"
#include "storage/aws/signature.hpp"

namespace millrace::storage::aws {
namespace {

constexpr int usual_max_attempts = 10;
constexpr Duration retry_period = std::chrono::seconds(30);
constexpr Duration first_backoff = std::chrono::milliseconds(50);
constexpr Duration longest_backoff = std::chrono::seconds(5);
constexpr int credential_attempts = 3;

}  // namespace

/// One call, from its first attempt to its outcome. One thread at a time works on it.
class Session::Attempts : public std::enable_shared_from_this<Attempts> {
 public:
  Attempts(Session& session, Call call, Callback<Answer> done)
      : session_(session),
        call_(std::move(call)),
        done_(std::move(done)),
        body_hash_(hash_body(call_.body)),
        deadline_(session.clock_.now() + retry_period) {}

  void start(Duration delay) {
    ++attempts_;
    session_.credentials_->get([self = shared_from_this(), delay](const Result<Credentials>& credentials) {
      credentials ? self->send(*credentials, delay) : self->give_up(credentials.error());
    });
  }

 private:
  void send(const Credentials& credentials, Duration delay) {
    const std::string& region = call_.region.empty() ? session_.settings_.region : call_.region;
    const Signer signer{credentials, call_.service, region, session_.clock_.now() + delay};
    HttpRequest request{.method = call_.method,
                        .url = call_.url.to_string(),
                        .headers = signer.sign(call_.method, call_.url, call_.headers, body_hash_),
                        .body = call_.body,
                        .patience = call_.patience,
                        .delay = delay,
                        .stop = call_.stop,
                        .hedged_bytes = call_.hedged_bytes};
    session_.http_->send_async(
        std::move(request), [self = shared_from_this(), credentials](Result<HttpResponse> response) {
          response ? self->judge(std::move(*response), credentials) : self->judge(response.error());
        });
  }

  void judge(const Error& error) {
    in_doubt_ |= error.kind == ErrorKind::unknown_outcome;
    const bool transient = error.kind == ErrorKind::unavailable || error.kind == ErrorKind::unknown_outcome;
    transient ? retry(error.message) : give_up(error);
  }

  void judge(HttpResponse response, const Credentials& credentials) {
    if (call_.may_fail_after_200 && response.ok() && response.body.contains("<Error>")) {
      response.status = 500;
    }
    if (const auto refusal = response.ok() ? std::nullopt : std::optional(Refusal(response));
        refusal && refusal->is_transient()) {
      if (refusal->is_expired_token()) {
        session_.credentials_->reject(credentials);
      }
      in_doubt_ |= refusal->status >= 500 && !refusal->is_throttling();
      retry(refusal->description);
      return;
    }
    done_(Answer{std::move(response), in_doubt_});
  }

  void retry(const std::string& reason) {
    const Duration delay(session_.randomness_.next() % backoff_.count());
    backoff_ = std::min(2 * backoff_, longest_backoff);
    if (attempts_ < session_.max_attempts_ && session_.clock_.now() + delay < deadline_) {
      start(delay);
    } else {
      give_up({ErrorKind::unavailable, fmt::format("{} (attempt {})", reason, attempts_)});
    }
  }

  void give_up(Error error) {
    if (in_doubt_ && call_.method != "GET" && call_.method != "HEAD" && error.kind != ErrorKind::cancelled) {
      error.kind = ErrorKind::unknown_outcome;
    }
    done_(fail(std::move(error)));
  }

  Session& session_;
  const Call call_;
  const Callback<Answer> done_;
  const std::string body_hash_;
  const Time deadline_;
  int attempts_ = 0;
  Duration backoff_ = first_backoff;
  bool in_doubt_ = false;
};

Result<std::unique_ptr<Session>> Session::create(Variables environment, const Clock& clock, Randomness& randomness,
                                                 std::unique_ptr<HttpClient> http) {
  Settings settings = TRY(Settings::load(std::move(environment)));
  int max_attempts = usual_max_attempts;
  const std::string attempts = settings.lookup("AWS_MAX_ATTEMPTS", "max_attempts");
  if (!attempts.empty() && (!absl::SimpleAtoi(attempts, &max_attempts) || max_attempts < 1)) {
    return fail(ErrorKind::io, "AWS_MAX_ATTEMPTS: '{}' is not a positive number", attempts);
  }
  if (!http) {
    http = make_http_client(settings.lookup("AWS_CA_BUNDLE", "ca_bundle"));
  }
  return std::unique_ptr<Session>(new Session(std::move(settings), max_attempts, clock, randomness, std::move(http)));
}

Session::Session(Settings settings, int max_attempts, const Clock& clock, Randomness& randomness,
                 std::unique_ptr<HttpClient> http)
    : settings_(std::move(settings)),
      max_attempts_(max_attempts),
      clock_(clock),
      randomness_(randomness),
      http_(std::move(http)),
      credentials_(std::make_unique<CredentialCache>([this] { return fetch_credentials(); }, clock)) {}

Session::~Session() {
  shut_down();
}

void Session::call_async(Call call, Callback<Answer> done) {
  std::make_shared<Attempts>(*this, std::move(call), std::move(done))->start({});
}

Result<Answer> Session::call(Call call) {
  return Awaited<Answer>([&](auto done) { call_async(std::move(call), std::move(done)); }).get();
}

/// The files are read afresh, as other tools rotate the keys in them.
Result<Credentials> Session::fetch_credentials() const {
  const Settings current = TRY(Settings::load(settings_.environment));
  for (int attempt = 1;; ++attempt) {
    Result<Credentials> found = find_credentials(current, *http_, clock_);
    if (found || found.error().kind != ErrorKind::unavailable || attempt == credential_attempts) {
      return found;
    }
  }
}

}  // namespace millrace::storage::aws
