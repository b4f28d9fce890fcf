#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/result.hpp"
#include "storage/file.hpp"

namespace millrace::storage {

/// Keeps the most recently read files open, up to a number. Thread-safe.
class DescriptorCache {
 public:
  explicit DescriptorCache(std::size_t capacity) : capacity_(capacity) {}

  /// The file if it is open, or null. It never waits for a disk.
  std::shared_ptr<const File> find(const std::string& path);

  Result<std::shared_ptr<const File>> open(const std::string& path);

  /// Lets go of a file that was deleted or replaced, so that its space can be freed.
  void forget(const std::string& path);

 private:
  using Files = std::list<std::shared_ptr<const File>>;

  std::size_t capacity_;
  std::mutex mutex_;
  Files by_recency_;
  std::unordered_map<std::string_view, Files::iterator> by_path_;
};

}  // namespace millrace::storage
