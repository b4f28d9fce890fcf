#include "storage/memory_storage.hpp"

#include <map>
#include <mutex>
#include <set>

#include "storage/scratch_file.hpp"

namespace millrace::storage {
namespace {

class MemoryStorage final : public Storage {
 public:
  explicit MemoryStorage(Executor& io) : io_(io) {}

  std::shared_ptr<const Object> open(const std::string& key) override {
    return std::make_shared<MemoryObject>(*this, key);
  }

  Result<VersionedBytes> get(const std::string& key) override {
    const Entry entry = TRY(find(key));
    return VersionedBytes{*entry.bytes, entry.version};
  }

  Result<> put(const std::string& key, std::string_view bytes) override {
    TRY(check_key(key));
    const std::lock_guard lock(mutex_);
    store(key, bytes);
    return {};
  }

  Result<> put_file(const std::string& key, const ScratchFile& file) override {
    return put(key, TRY(file.file().read_all()));
  }

  Result<Version> put_if(const std::string& key, std::string_view bytes,
                         const std::optional<Version>& expected) override {
    TRY(check_key(key));
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end() ? expected.has_value() : found->second.version != expected) {
      return fail(ErrorKind::conflict, "{} was written by someone else", key);
    }
    return store(key, bytes);
  }

  Result<std::vector<ListedObject>> list(const std::string& prefix) override {
    const std::lock_guard lock(mutex_);
    std::vector<ListedObject> objects;
    for (auto at = entries_.lower_bound(prefix); at != entries_.end() && at->first.starts_with(prefix); ++at) {
      objects.push_back({at->first, at->second.bytes->size()});
    }
    return objects;
  }

  Result<std::vector<std::string>> list_folders() override {
    const std::lock_guard lock(mutex_);
    std::set<std::string> folders;
    for (const auto& [key, entry] : entries_) {
      if (const std::size_t slash = key.find('/'); slash != std::string::npos) {
        folders.insert(key.substr(0, slash));
      }
    }
    return std::vector(folders.begin(), folders.end());
  }

  Result<> remove(const std::string& key) override {
    TRY(check_key(key));
    const std::lock_guard lock(mutex_);
    entries_.erase(key);
    return {};
  }

  Result<> discard_unfinished_puts(Duration /*age*/) override { return {}; }

 private:
  struct Entry {
    std::shared_ptr<const std::string> bytes;
    Version version;
  };

  class MemoryObject final : public Object, public std::enable_shared_from_this<MemoryObject> {
   public:
    MemoryObject(MemoryStorage& storage, std::string key) : storage_(storage), key_(std::move(key)) {}

    Result<bool> try_read(ByteRange range, char* into) const override {
      TRY(read(range, into));
      return true;
    }

    Result<> read(ByteRange range, char* into) const override {
      const auto bytes = TRY(storage_.find(key_)).bytes;
      if (range.offset > bytes->size() || range.size > bytes->size() - range.offset) {
        return fail(ErrorKind::damaged, "{} ends before byte {}", key_, range.end());
      }
      bytes->copy(into, range.size, range.offset);
      return {};
    }

    void read_async(ByteRange range, Callback<std::string> done) const override {
      storage_.io_.post([self = shared_from_this(), range, done = std::move(done)] { done(self->read_bytes(range)); });
    }

   private:
    MemoryStorage& storage_;
    std::string key_;
  };

  Result<Entry> find(const std::string& key) {
    TRY(check_key(key));
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) {
      return fail(ErrorKind::not_found, "there is no object {}", key);
    }
    return found->second;
  }

  /// The caller holds the mutex.
  Version store(const std::string& key, std::string_view bytes) {
    Version version = std::to_string(++put_count_);
    entries_[key] = {std::make_shared<const std::string>(bytes), version};
    return version;
  }

  Executor& io_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::uint64_t put_count_ = 0;
};

}  // namespace

std::unique_ptr<Storage> make_memory_storage(Executor& io) {
  return std::make_unique<MemoryStorage>(io);
}

}  // namespace millrace::storage
