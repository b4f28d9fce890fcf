#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/cache_usage.hpp"
#include "base/executor.hpp"
#include "storage/storage.hpp"

namespace millrace::storage {

class CachingStorage : public Storage {
 public:
  [[nodiscard]] virtual CacheUsage usage() const = 0;
};

/// Puts a cache of blocks on local disk in front of a store whose requests are slow or cost money.
///
/// The asynchronous reads of opened objects ask the store only for whole blocks that are neither in the cache nor on
/// their way for another read, and for neighbours in one request. Blocking reads read ahead. Splits that are put go
/// into the cache too.
///
/// The cache is one file in `folder`, which is deleted with the storage. It takes at most `capacity_bytes`, and at most
/// half of the space that is free at the start. `store` and `io` must outlive it.
Result<std::unique_ptr<CachingStorage>> make_cached_storage(Storage& store, const std::string& folder,
                                                            std::uint64_t capacity_bytes, Executor& io);

}  // namespace millrace::storage
