#include "storage/cached_storage.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <utility>

#include "storage/shared_reads.hpp"

namespace millrace::storage {
namespace {

/// It learns how long it is from the reads that succeed. The first read of a split is its footer, which tells all.
class CachedObject final : public Object, public std::enable_shared_from_this<CachedObject> {
 public:
  CachedObject(std::string key, std::shared_ptr<const Object> stored, BlockCache& blocks, SharedReads& reads)
      : key_(std::move(key)), stored_(std::move(stored)), blocks_(blocks), reads_(reads) {}

  Result<bool> try_read(ByteRange range, char* into) const override {
    const bool is_read = blocks_.try_read(key_, range, into);
    if (is_read) {
      learn_from(range);
    }
    return is_read;
  }

  /// Merges read this way, one page after another, so a miss brings in what follows too.
  Result<> read(ByteRange range, char* into) const override {
    if (!blocks_.read(key_, range, into)) {
      const ByteRange asked = with_read_ahead(range);
      const std::string bytes = TRY(stored_->read_bytes(asked));
      bytes.copy(into, range.size, range.offset - asked.offset);
      blocks_.write(key_, asked.offset, bytes);
    }
    learn_from(range);
    return {};
  }

  void read_async(ByteRange range, Callback<std::string> done) const override {
    read_costed(range, [done = std::move(done)](Result<CostedBytes> read) {
      done(std::move(read).transform([](CostedBytes&& costed) { return std::move(costed.bytes); }));
    });
  }

  void read_costed(ByteRange range, Callback<CostedBytes> done) const override {
    auto finish = [self = shared_from_this(), range, done = std::move(done)](Result<CostedBytes> read) {
      if (read) {
        self->learn_from(range);
      }
      done(std::move(read));
    };
    reads_.read(key_, stored_, known_size_, range, std::move(finish));
  }

 private:
  /// It starts with a block, and reaches only so far that a small cache can hold it for many objects at once.
  [[nodiscard]] ByteRange with_read_ahead(ByteRange range) const {
    const std::uint64_t ahead = std::min<std::uint64_t>(1 << 20, blocks_.capacity_bytes() / 64);
    const std::uint64_t first = range.offset / BlockCache::block_bytes * BlockCache::block_bytes;
    return {first, std::max(range.end(), std::min(range.end() + ahead, known_size_.load())) - first};
  }

  /// A race can only leave the size too low, which is safe.
  void learn_from(ByteRange range) const {
    if (range.size > 0 && range.end() > known_size_) {
      known_size_ = range.end();
    }
  }

  const std::string key_;
  const std::shared_ptr<const Object> stored_;
  BlockCache& blocks_;
  SharedReads& reads_;
  mutable std::atomic<std::uint64_t> known_size_ = 0;
};

class CachedStorage final : public CachingStorage {
 public:
  CachedStorage(Storage& store, std::shared_ptr<ScratchFile> file, std::uint64_t capacity_bytes, Executor& io)
      : store_(store), blocks_(std::move(file), capacity_bytes), reads_(blocks_, io) {}

  [[nodiscard]] CacheUsage usage() const override { return blocks_.usage(); }

  std::shared_ptr<const Object> open(const std::string& key) override {
    return std::make_shared<CachedObject>(key, store_.open(key), blocks_, reads_);
  }

  Result<> put(const std::string& key, std::string_view bytes) override {
    TRY(store_.put(key, bytes));
    if (is_worth_keeping(key, bytes.size())) {
      blocks_.write(key, 0, bytes);
    }
    return {};
  }

  Result<> put_file(const std::string& key, const ScratchFile& file) override {
    TRY(store_.put_file(key, file));
    if (std::uint64_t offset = 0; is_worth_keeping(key, file.size())) {
      std::ignore = file.copy_to([&](std::string_view piece) {
        blocks_.write(key, std::exchange(offset, offset + piece.size()), piece);
        return Result<>();
      });
    }
    return {};
  }

  Result<> remove(const std::string& key) override {
    blocks_.forget(key);
    return store_.remove(key);
  }

  Result<> remove_all(const std::vector<std::string>& keys) override {
    std::ranges::for_each(keys, [this](const std::string& key) { blocks_.forget(key); });
    return store_.remove_all(keys);
  }

  Result<VersionedBytes> get(const std::string& key) override { return store_.get(key); }
  Result<Version> put_if(const std::string& key, std::string_view bytes,
                         const std::optional<Version>& expected) override {
    return store_.put_if(key, bytes, expected);
  }
  Result<std::vector<ListedObject>> list(const std::string& prefix) override { return store_.list(prefix); }
  Result<std::vector<std::string>> list_folders() override { return store_.list_folders(); }
  Result<> discard_unfinished_puts(Duration age) override { return store_.discard_unfinished_puts(age); }

 private:
  /// A new split is about to be searched and merged, but is not worth the place of much that has been searched.
  [[nodiscard]] bool is_worth_keeping(std::string_view key, std::uint64_t size) const {
    return key.ends_with(".split") && size <= blocks_.capacity_bytes() / 4;
  }

  Storage& store_;
  BlockCache blocks_;
  SharedReads reads_;
};

}  // namespace

Result<std::unique_ptr<CachingStorage>> make_cached_storage(Storage& store, const std::string& folder,
                                                            std::uint64_t capacity_bytes, Executor& io) {
  std::shared_ptr<ScratchFile> file = TRY(ScratchFile::create(folder + "/block-cache"));
  std::error_code unknown;  // The space is then the greatest number.
  const std::uint64_t free_bytes = std::filesystem::space(folder, unknown).available;
  return std::make_unique<CachedStorage>(store, std::move(file), std::min(capacity_bytes, free_bytes / 2), io);
}

}  // namespace millrace::storage
