#include "splitindex/file/page_cache.hpp"

#include <absl/container/flat_hash_map.h>

#include <list>
#include <mutex>
#include <utility>

#include "splitindex/file/split.hpp"

namespace millrace::splitindex {

class PageCache::Shard {
 public:
  explicit Shard(std::size_t capacity) : capacity_(capacity) {}

  Page find(Place place) {
    const std::scoped_lock lock(mutex_);
    ++lookups_;
    Entry* entry = entry_at(place);
    if (entry == nullptr) {
      return {};
    }
    ++hits_;
    entry->was_used = true;
    return entry->page;
  }

  void insert(Place place, Page page, std::size_t bytes) {
    bytes += bookkeeping_bytes;
    const std::scoped_lock lock(mutex_);
    if (bytes > capacity_ || entry_at(place) != nullptr) {
      return;
    }
    shrink_to(capacity_ - bytes);
    size_ += bytes;
    splits_[place.split][place.offset] = queue_.insert(queue_.end(), {place, std::move(page), bytes});
  }

  void grow(Place place, const void* decoded, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (Entry* entry = entry_at(place); entry != nullptr && entry->page.decoded.get() == decoded) {
      entry->bytes += bytes;
      size_ += bytes;
      shrink_to(capacity_);
    }
  }

  void forget(const void* split) {
    const std::scoped_lock lock(mutex_);
    if (const auto pages = splits_.extract(split)) {
      for (const auto& [offset, entry] : pages.mapped()) {
        drop(entry);
      }
    }
  }

  void add_usage(CacheUsage& total) {
    const std::scoped_lock lock(mutex_);
    total = {total.hits + hits_, total.misses + lookups_ - hits_, total.bytes + size_};
  }

 private:
  static constexpr std::size_t bookkeeping_bytes = 384;

  struct Entry {
    Place place;
    Page page;
    std::size_t bytes = 0;
    bool was_used = false;  ///< If so, it goes round again. Moving it at each use would cost more than the look-up.
  };

  Entry* entry_at(Place place) {
    const auto pages = splits_.find(place.split);
    if (pages == splits_.end()) {
      return nullptr;
    }
    const auto found = pages->second.find(place.offset);
    return found == pages->second.end() ? nullptr : &*found->second;
  }

  void shrink_to(std::size_t bytes) {
    while (size_ > bytes) {
      if (std::exchange(queue_.front().was_used, false)) {
        queue_.splice(queue_.end(), queue_, queue_.begin());
        continue;
      }
      const Place oldest = queue_.front().place;
      splits_[oldest.split].erase(oldest.offset);
      drop(queue_.begin());
    }
  }

  void drop(std::list<Entry>::iterator entry) {
    size_ -= entry->bytes;
    queue_.erase(entry);
  }

  std::mutex mutex_;
  std::size_t capacity_;
  std::size_t size_ = 0;
  std::uint64_t lookups_ = 0;
  std::uint64_t hits_ = 0;
  std::list<Entry> queue_;
  absl::flat_hash_map<const void*, absl::flat_hash_map<std::uint64_t, std::list<Entry>::iterator>> splits_;
};

PageCache::PageCache(std::size_t capacity_bytes) {
  for (auto& shard : shards_) {
    shard = std::make_unique<Shard>(capacity_bytes / shards_.size());
  }
}

PageCache::~PageCache() = default;

PageCache::Shard& PageCache::shard_of(Place place) {
  return *shards_[absl::HashOf(place.split, place.offset) % shards_.size()];
}

PageCache::Page PageCache::find(Place place) {
  return shard_of(place).find(place);
}

void PageCache::insert(Place place, Page page, std::size_t bytes) {
  shard_of(place).insert(place, std::move(page), bytes);
}

void PageCache::grow(Place place, const void* decoded, std::size_t bytes) {
  shard_of(place).grow(place, decoded, bytes);
}

void PageCache::forget(const void* split) {
  for (const auto& shard : shards_) {
    shard->forget(split);
  }
}

CacheUsage PageCache::usage() const {
  CacheUsage total;
  for (const auto& shard : shards_) {
    shard->add_usage(total);
  }
  return total;
}

std::shared_ptr<PageCache> make_page_cache(std::size_t capacity_bytes) {
  return std::make_shared<PageCache>(capacity_bytes);
}

}  // namespace millrace::splitindex
