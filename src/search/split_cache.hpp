#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/cache_usage.hpp"
#include "base/completion.hpp"
#include "base/executor.hpp"
#include "metastore/catalog.hpp"
#include "search/read_meter.hpp"
#include "splitindex/file/split.hpp"
#include "storage/storage.hpp"

namespace millrace::search {

struct OpenSplit {
  std::shared_ptr<const splitindex::Split> split;
  std::shared_ptr<const storage::Object> object{};  ///< Null for a split that is all in memory.
};

/// Opens published splits, and keeps the most recently used open up to a size. Thread-safe.
class SplitCache {
 public:
  SplitCache(storage::Storage& storage, std::shared_ptr<splitindex::PageCache> pages, std::size_t capacity_bytes);

  /// `done` runs within this call if that takes no waiting, and otherwise on `pool`.
  void open(const metastore::PublishedSplit& split, Executor& pool, const Callback<OpenSplit>& done);

  /// The same for a search, which gets its meter back in the round that the opening has brought it to.
  using Opened = std::function<void(Result<OpenSplit>, const ReadMeter&)>;
  void open(const metastore::PublishedSplit& split, Executor& pool, const ReadMeter& reads, const Opened& done);

  /// Closes a split, which frees its pages too once no search has it.
  void forget(const std::string& key);

  [[nodiscard]] CacheUsage usage() const;

 private:
  struct Entry {
    std::string key;
    OpenSplit open;
  };

  OpenSplit take_out(std::list<Entry>::iterator entry);
  OpenSplit find(const std::string& key);
  Result<OpenSplit> add(const std::string& key, std::shared_ptr<const storage::Object> object, std::string footer);

  storage::Storage& storage_;
  const std::shared_ptr<splitindex::PageCache> pages_;
  const std::size_t capacity_bytes_;

  mutable std::mutex mutex_;
  std::list<Entry> entries_;  ///< The most recently used first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> places_;
  std::size_t bytes_ = 0;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
};

}  // namespace millrace::search
