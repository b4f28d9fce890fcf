#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "base/completion.hpp"
#include "base/executor.hpp"
#include "indexing/split_factory.hpp"
#include "metastore/catalog.hpp"

namespace millrace::cluster {

/// What a shard's log holds after its checkpoint.
struct LogContents {
  std::vector<metastore::FreshRun> runs;
  std::uint64_t end = 0;  ///< The number of the first segment that they lack.
};

/// Makes runs straight from the logs in storage, for the shards whose holders cannot be asked. Searches share the work,
/// and each reads only the segments that are new. Thread-safe.
class LogReader {
 public:
  struct Config {
    storage::Storage& storage;
    Executor& io;
    Executor& heavy;
    const Clock& clock;
    Randomness& randomness;
    std::shared_ptr<splitindex::PageCache> pages;
  };

  explicit LogReader(Config config) : config_(std::move(config)) {}

  /// Gives all that the log held when it was called, less any that has been published and deleted since `metadata`.
  void read(const std::string& index, const metastore::IndexMetadata& metadata, const metastore::PartitionId& shard,
            Callback<LogContents> done);

  /// Frees the runs that no search has wanted for a few seconds.
  void forget_unused();

 private:
  class Reading;

  Config config_;
  std::mutex mutex_;
  /// By incarnation, shard and checkpoint, with the time of the last use.
  std::map<std::tuple<std::string, std::string, std::uint64_t>, std::pair<std::shared_ptr<Reading>, Time>> readings_;
};

}  // namespace millrace::cluster
