#pragma once

#include <cstdint>

namespace millrace {

/// How a cache has done since it was made, and how full it is.
struct CacheUsage {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  std::uint64_t bytes = 0;
};

}  // namespace millrace
