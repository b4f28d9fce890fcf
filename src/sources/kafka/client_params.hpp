#pragma once

#include <string_view>

#include "base/result.hpp"
#include "sources/source_config.hpp"
#include "sources/source_roots.hpp"

namespace millrace::sources {

/// What replies show in place of a secret.
inline constexpr std::string_view hidden_secret = "***redacted***";

bool is_secret(std::string_view name);

/// Refuses librdkafka settings that would load code, run a command or undo exactly-once reading, and names and values
/// that librdkafka does not know.
Result<> check_client_params(const ClientParams& params);

/// The settings that name a key or a certificate of the node must keep to its source roots.
Result<> check_client_files(const ClientParams& params, const SourceRoots& roots);

/// The user's settings, over our defaults and under those that we depend on.
ClientParams complete_client_params(ClientParams params, const std::string& group_id);

}  // namespace millrace::sources
