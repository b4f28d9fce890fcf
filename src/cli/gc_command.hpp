#pragma once

#include "base/executor.hpp"
#include "base/result.hpp"
#include "config/node_config.hpp"

namespace millrace::cli {

/// Collects the garbage of every index, and prints a line for each. An index that fails does not stop the others.
Result<> run_gc(const config::NodeConfig& config, Executor& io);

}  // namespace millrace::cli
