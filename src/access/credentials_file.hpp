#pragma once

// The file of a node's credentials, which is YAML:
//
//     shipper:
//       scopes: [write]
//       indexes: [logs-*]
//       hash: sha256:9f86d0...

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "access/caller.hpp"

namespace millrace::access {

struct Credential {
  std::vector<std::string> scopes;
  std::vector<std::string> indexes;  ///< Patterns.
  std::string hash;

  bool operator==(const Credential&) const = default;
};

/// By name.
using Credentials = std::map<std::string, Credential>;

/// Fails unless the name, the scopes and the patterns are valid.
Result<Caller> caller_of(const std::string& name, const Credential& credential);

/// Nothing if there is no such file. Each credential that it gives is valid.
Result<std::optional<Credentials>> read_credentials(const std::string& path);

/// Replaces the file in one step, or makes it, unless `change` fails. Changes from several processes take turns.
Result<> change_credentials(const std::string& path, const std::function<Result<>(Credentials&)>& change);

}  // namespace millrace::access
