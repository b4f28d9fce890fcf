#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "storage/aws/session.hpp"
#include "support/manual_clock.hpp"
#include "support/seeded_randomness.hpp"

namespace millrace::testing {

/// Opens no socket: it records each request, lets its delay pass on the clock, and gives the next of its replies.
class ScriptedHttp final : public storage::aws::HttpClient {
 public:
  struct Sent {
    std::string line;  ///< The method and the URL.
    storage::aws::Headers headers;
    std::string body;
    Duration delay;
  };

  void reply(int status, std::string body = {}, storage::aws::Headers headers = {{"etag", "\"1\""}}) {
    replies_.emplace_back(storage::aws::HttpResponse{status, std::move(headers), std::move(body)});
  }
  void refuse(int status, const std::string& code) {
    reply(status, fmt::format("<Error><Code>{}</Code></Error>", code));
  }
  /// The latest reply will be given only after the one that follows it.
  void delay_reply() { late_.insert(sent.size() + replies_.size()); }
  void break_off(ErrorKind kind) { replies_.emplace_back(fail(kind, "the line broke")); }

  void send_async(storage::aws::HttpRequest request, Callback<storage::aws::HttpResponse> done) override {
    std::unique_lock lock(mutex_);
    sent.push_back({request.method + ' ' + request.url, request.headers, std::string(request.body), request.delay});
    clock.advance(request.delay);
    Result<storage::aws::HttpResponse> next = fail(ErrorKind::internal, "the script has no reply to {}", request.url);
    if (!replies_.empty()) {
      next = std::move(replies_.front());
      replies_.pop_front();
    }
    std::function<void()> give = [done = std::move(done), next = std::move(next)] { done(next); };
    if (late_.contains(sent.size())) {
      overtaken_ = std::move(give);
      return;
    }
    const std::function<void()> overtaken = std::exchange(overtaken_, [] {});
    lock.unlock();
    give();
    overtaken();
  }

  void shut_down() override {}

  ManualClock clock;
  std::vector<Sent> sent;

 private:
  std::mutex mutex_;
  std::deque<Result<storage::aws::HttpResponse>> replies_;
  std::set<std::size_t> late_;  ///< Numbers of requests, from 1.
  std::function<void()> overtaken_ = [] {};
};

/// The given variables, over ones that keep clear of AWS, the instance metadata service and the user's files.
inline storage::aws::Variables sealed_environment(std::map<std::string, std::string> variables = {}) {
  variables.insert({{"AWS_CONFIG_FILE", "/dev/null"},
                    {"AWS_EC2_METADATA_DISABLED", "true"},
                    {"AWS_ENDPOINT_URL", "http://127.0.0.1:9000"},
                    {"AWS_SHARED_CREDENTIALS_FILE", "/dev/null"}});
  return {std::move(variables)};
}

/// A session with fixed keys that talks to a script.
struct ScriptedSession {
  ScriptedSession(std::initializer_list<std::pair<const std::string, std::string>> given = {}) {
    std::map variables(given);
    variables.insert({{"AWS_ACCESS_KEY_ID", "key"}, {"AWS_SECRET_ACCESS_KEY", "secret"}});
    session = storage::aws::Session::create(sealed_environment(std::move(variables)), http.clock, randomness,
                                            std::move(script))
                  .value();
  }

  std::unique_ptr<ScriptedHttp> script = std::make_unique<ScriptedHttp>();  ///< Until the session takes it.
  ScriptedHttp& http = *script;
  SeededRandomness randomness;
  std::unique_ptr<storage::aws::Session> session;
};

}  // namespace millrace::testing
