#pragma once

#include <string_view>

#include "base/result.hpp"
#include "config/node_config.hpp"

namespace millrace::actors {

/// Serves until SIGTERM or SIGINT, then drains. Call it before the process has started any thread.
Result<> run_node(const config::NodeConfig& config, std::string_view version);

}  // namespace millrace::actors
