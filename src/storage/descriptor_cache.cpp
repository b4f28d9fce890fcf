#include "storage/descriptor_cache.hpp"

#include <fcntl.h>

namespace millrace::storage {

std::shared_ptr<const File> DescriptorCache::find(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto found = by_path_.find(path);
  if (found == by_path_.end()) {
    return nullptr;
  }
  by_recency_.splice(by_recency_.begin(), by_recency_, found->second);
  return *found->second;
}

Result<std::shared_ptr<const File>> DescriptorCache::open(const std::string& path) {
  if (auto kept = find(path)) {
    return kept;
  }
  auto file = std::make_shared<const File>(TRY(File::open(path, O_RDONLY)));
  Files evicted;  // Closed after the lock is released.
  const std::lock_guard lock(mutex_);
  if (!by_path_.contains(path)) {
    by_path_[file->path()] = by_recency_.insert(by_recency_.begin(), file);
  }
  if (by_recency_.size() > capacity_) {
    by_path_.erase(by_recency_.back()->path());
    evicted.splice(evicted.end(), by_recency_, std::prev(by_recency_.end()));
  }
  return file;
}

void DescriptorCache::forget(const std::string& path) {
  Files evicted;  // Closed after the lock is released.
  const std::lock_guard lock(mutex_);
  if (const auto entry = by_path_.extract(path)) {
    evicted.splice(evicted.end(), by_recency_, entry.mapped());
  }
}

}  // namespace millrace::storage
