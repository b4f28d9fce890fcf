#include "search/split_cache.hpp"

#include <utility>

#include "base/catching.hpp"
#include "search/task_driver.hpp"

namespace millrace::search {
namespace {

class StoredFile final : public splitindex::SplitFile {
 public:
  explicit StoredFile(std::shared_ptr<const storage::Object> object) : object_(std::move(object)) {}

  Result<bool> try_read(ByteRange range, char* into) const override { return object_->try_read(range, into); }
  [[nodiscard]] bool is_near() const override { return object_->is_near(); }

 private:
  std::shared_ptr<const storage::Object> object_;
};

}  // namespace

SplitCache::SplitCache(storage::Storage& storage, std::shared_ptr<splitindex::PageCache> pages,
                       std::size_t capacity_bytes)
    : storage_(storage), pages_(std::move(pages)), capacity_bytes_(capacity_bytes) {}

void SplitCache::open(const metastore::PublishedSplit& split, Executor& pool, const Callback<OpenSplit>& done) {
  open(split, pool, {}, [done](Result<OpenSplit> opened, const ReadMeter& /*reads*/) { done(std::move(opened)); });
}

void SplitCache::open(const metastore::PublishedSplit& split, Executor& pool, const ReadMeter& reads,
                      const Opened& done) {
  if (OpenSplit cached = find(split.key); cached.split) {
    reads.add({.cache_hits = 1});
    done(std::move(cached), reads);
    return;
  }
  const std::shared_ptr<const storage::Object> object = storage_.open(split.key);
  auto with_footer = [this, key = split.key, object, done](Result<std::vector<std::string>> read,
                                                           const ReadMeter& later) {
    done(catching([&]() -> Result<OpenSplit> { return add(key, object, std::move(TRY(std::move(read)).front())); }),
         later);
  };
  std::vector<std::string> footer;
  if (object->try_read(split.footer, footer.emplace_back(split.footer.size, '\0').data()).value_or(false)) {
    reads.add({.cache_hits = 1});
    with_footer(std::move(footer), reads);
    return;
  }
  read_round(*object, {&split.footer, 1}, pool, reads, std::move(with_footer));
}

void SplitCache::forget(const std::string& key) {
  OpenSplit closed;  // Freed after the lock is released.
  const std::scoped_lock lock(mutex_);
  if (const auto found = places_.find(key); found != places_.end()) {
    closed = take_out(found->second);
  }
}

OpenSplit SplitCache::take_out(std::list<Entry>::iterator entry) {
  OpenSplit open = std::move(entry->open);
  bytes_ -= open.split->memory_bytes();
  places_.erase(entry->key);
  entries_.erase(entry);
  return open;
}

CacheUsage SplitCache::usage() const {
  const std::scoped_lock lock(mutex_);
  return {hits_, misses_, bytes_};
}

OpenSplit SplitCache::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = places_.find(key);
  if (found == places_.end()) {
    ++misses_;
    return {};
  }
  ++hits_;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->open;
}

Result<OpenSplit> SplitCache::add(const std::string& key, std::shared_ptr<const storage::Object> object,
                                  std::string footer) {
  auto split = TRY(splitindex::Split::open(key, std::move(footer), std::make_shared<StoredFile>(object), pages_));
  const std::scoped_lock lock(mutex_);
  if (const auto found = places_.find(key); found != places_.end()) {
    return found->second->open;
  }
  bytes_ += split->memory_bytes();
  entries_.push_front({key, {std::move(split), std::move(object)}});
  places_.emplace(entries_.front().key, entries_.begin());
  while (bytes_ > capacity_bytes_ && entries_.size() > 1) {
    take_out(std::prev(entries_.end()));
  }
  return entries_.front().open;
}

}  // namespace millrace::search
