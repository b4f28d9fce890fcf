#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "access/keyring.hpp"
#include "api/refusal.hpp"
#include "config/node_config.hpp"
#include "http/message.hpp"

namespace millrace::api {

/// Finds out who sends a request, from its headers alone. Thread-safe.
class Gate {
 public:
  using Verdict = std::expected<access::CallerPointer, Refusal>;

  /// Fails if the settings would open the node to the network without saying so.
  static Result<std::unique_ptr<Gate>> make(const config::NodeConfig& config, const Log& log);

  Gate(const config::NodeConfig& config, const std::optional<access::Credentials>& credentials, const Log& log);

  /// `done` runs within this call or on another thread. `request` is not read after it starts.
  void admit(const http::Request& request, access::Need need, const std::function<void(Verdict)>& done);

  /// Finishes the stream if the caller's credential is changed or removed.
  void watch(access::CallerPointer caller, const std::shared_ptr<http::Stream>& stream);

  /// No request is admitted on another thread after this returns.
  void stop() { keyring_.stop(); }

 private:
  [[nodiscard]] bool answers_to(const std::string& host) const;
  void identify(const http::Request& request, const std::function<void(Verdict)>& done);
  void finish_revoked_streams();

  const access::CallerPointer anyone_ = std::make_shared<const access::Caller>(access::Caller::anyone());
  const access::CallerPointer nobody_ = std::make_shared<const access::Caller>();
  const bool insecure_;
  std::vector<std::string> host_patterns_;

  std::mutex mutex_;
  std::vector<std::pair<access::CallerPointer, std::weak_ptr<http::Stream>>> streams_;
  access::Keyring keyring_;  ///< Last, as its thread uses the rest.
};

/// The `WWW-Authenticate` of a 401.
std::string challenge_for(const http::Request& request);

}  // namespace millrace::api
