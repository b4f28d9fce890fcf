#include "config/memory_plan.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace millrace::config {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t least_memory = 128 * mebibyte;

/// From this budget up the buffers have their full sizes, and the rest is for searches.
constexpr std::size_t ample_memory = 1024 * mebibyte;

/// In a container, the top of the hierarchy may be the process's own group, whatever its path says.
std::size_t lowest_limit(const fs::path& hierarchy, fs::path group, const char* file_name, std::size_t lowest) {
  for (;; group = group.parent_path()) {
    if (std::size_t limit = 0; std::ifstream(hierarchy / group / file_name) >> limit) {
      lowest = std::min(lowest, limit);
    }
    if (group.empty()) {
      return lowest;
    }
  }
}

}  // namespace

std::size_t available_memory(const fs::path& root) {
  std::size_t lowest = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const fs::path group = fs::path(line.substr(line.find(":/") + 1)).relative_path();
    if (line.starts_with("0::")) {
      lowest = lowest_limit(root / "sys/fs/cgroup", group, "memory.max", lowest);
    } else if (line.contains(":memory:")) {
      lowest = lowest_limit(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes", lowest);
    }
  }
  return lowest;
}

Result<MemoryPlan> plan_memory(const NodeConfig& config, std::size_t available) {
  const std::size_t memory = config.memory.value_or(std::max(least_memory, available / 2));
  if (memory < least_memory) {
    return fail(ErrorKind::invalid_argument, "memory: it must be at least {}MiB", least_memory / mebibyte);
  }
  const auto fitted = [&](std::size_t full) { return full / mebibyte * (std::min(memory, ample_memory) / 1024); };
  MemoryPlan plan{.indexing = config.indexing,
                  .page_cache = config.cache_memory.value_or(std::max(fitted(128 * mebibyte), memory / 32)),
                  .open_splits = fitted(64 * mebibyte),
                  .request_bodies = std::max(fitted(256 * mebibyte), 128 * mebibyte),  // The largest body must fit.
                  .heap = memory / 4 * 3};
  IndexingConfig& indexing = plan.indexing;
  indexing.ingest_memory = config.ingest_memory.value_or(fitted(indexing.ingest_memory));
  for (std::size_t* size :
       {&indexing.run_bytes, &indexing.publish_bytes, &indexing.fresh_memory, &indexing.split_bytes}) {
    *size = fitted(*size);
  }
  if (plan.page_cache > plan.heap || indexing.ingest_memory > plan.heap - plan.page_cache) {
    return fail(ErrorKind::invalid_argument,
                "cache_memory and ingest_memory may together take three quarters of memory, which is {}MiB",
                memory / mebibyte);
  }
  return plan;
}

}  // namespace millrace::config
