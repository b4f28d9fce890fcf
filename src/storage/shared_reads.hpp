#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/executor.hpp"
#include "storage/block_cache.hpp"
#include "storage/storage.hpp"

namespace millrace::storage {

/// Serves reads from a cache, from the requests of other reads, and only then from requests of their own, whose blocks
/// it keeps. Thread-safe.
class SharedReads {
 public:
  SharedReads(BlockCache& blocks, Executor& io) : blocks_(blocks), io_(io) {}

  /// `known_size` is how long the object is at least. No request reaches past both that and the range.
  void read(const std::string& key, const std::shared_ptr<const Object>& object, std::uint64_t known_size,
            ByteRange range, Callback<CostedBytes> done);

 private:
  class Request;

  /// A stretch of a read that has one origin.
  struct Part {
    ByteRange range;
    std::shared_ptr<Request> request;  ///< Null for the cache.
    bool is_own = false;               ///< Whether this read has to send the request.
  };

  std::vector<Part> plan(const std::string& key, std::uint64_t known_size, ByteRange range);
  void read_from_cache(const std::string& key, std::shared_ptr<const Object> object, ByteRange range,
                       Callback<CostedBytes> done);
  void send(const std::string& key, const Object& object, const std::shared_ptr<Request>& request);
  void retire(const std::string& key, const std::shared_ptr<Request>& request);

  BlockCache& blocks_;
  Executor& io_;
  std::atomic<std::uint64_t> unwritten_bytes_ = 0;

  std::mutex mutex_;
  /// By key and block number. A request stays until its blocks are in the cache.
  std::map<std::pair<std::string, std::uint64_t>, std::shared_ptr<Request>> requests_;
};

}  // namespace millrace::storage
