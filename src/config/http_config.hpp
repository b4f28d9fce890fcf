#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"

namespace millrace::config {

/// Who may reach the HTTP API, and how.
struct HttpConfig {
  std::optional<std::string> credentials;  ///< The file. If it is named, it must exist.
  bool insecure = false;                   ///< Whether to listen beyond loopback with no credentials.
  std::vector<std::string> allowed_hosts;  ///< Patterns of the further names that an open node answers to.
  std::string tls_certificate;
  std::string tls_key;
  std::size_t max_connections = 4096;
  Duration client_timeout = std::chrono::minutes(1);
};

}  // namespace millrace::config
