#pragma once

#include <cstddef>
#include <filesystem>

#include "base/result.hpp"
#include "config/node_config.hpp"

namespace millrace::config {

/// How a node shares out its memory.
struct MemoryPlan {
  IndexingConfig indexing;  ///< The node's, with its sizes fitted.
  std::size_t page_cache = 0;
  std::size_t open_splits = 0;
  std::size_t request_bodies = 0;
  std::size_t heap = 0;  ///< Searches have what the others leave of this.
};

/// The machine's memory, or the lowest limit of this process's control groups. `root` stands for `/`.
std::size_t available_memory(const std::filesystem::path& root = "/");

/// Fails if the budget is too small for a node, or for the shares that are set by name.
Result<MemoryPlan> plan_memory(const NodeConfig& config, std::size_t available);

}  // namespace millrace::config
