#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <typeinfo>

#include "base/cache_usage.hpp"

namespace millrace::splitindex {

/// Decoded pages, of which the least recently used go first. Thread-safe.
class PageCache {
 public:
  struct Place {
    const void* split = nullptr;
    std::uint64_t offset = 0;
  };

  struct Page {
    std::shared_ptr<const void> decoded;  ///< Null if there is none.
    const std::type_info* type = nullptr;
  };

  explicit PageCache(std::size_t capacity_bytes);
  PageCache(const PageCache&) = delete;
  PageCache& operator=(const PageCache&) = delete;
  ~PageCache();

  Page find(Place place);
  void insert(Place place, Page page, std::size_t bytes);
  /// Counts more bytes for a page that has grown, if it is still there.
  void grow(Place place, const void* decoded, std::size_t bytes);

  /// Drops a split's pages, as it must before another split can have its address.
  void forget(const void* split);

  [[nodiscard]] CacheUsage usage() const;

 private:
  class Shard;

  Shard& shard_of(Place place);

  std::array<std::unique_ptr<Shard>, 16> shards_;
};

}  // namespace millrace::splitindex
