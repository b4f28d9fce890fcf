#pragma once

#include "cli/command.hpp"
#include "config/node_config.hpp"

namespace millrace::cli {

/// `--config`, and the flags that say where the indexes are.
Parameters storage_parameters();

/// Reads the file that `--config` names, then the environment, then each of `flags` that was given. A flag is the name
/// of a setting, with hyphens for its underscores; a switch sets it to `true`.
Result<config::NodeConfig> read_settings(const Arguments& arguments, const Parameters& flags);

}  // namespace millrace::cli
