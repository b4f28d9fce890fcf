// A put writes a draft under `.drafts/`, syncs it, links or renames it into place, and syncs the folder that now names
// it. A link fails if its name is taken, which makes it a put-if-absent. A put that expects a version holds flock(2) on
// the object's folder from the comparison to the rename. A get syncs too, unless it has seen that version before: its
// writer may have failed to, and nothing must be built on what a loss of power would take back.

#include "storage/folder_storage.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "base/checksum.hpp"
#include "storage/descriptor_cache.hpp"
#include "storage/drafts.hpp"

namespace millrace::storage {
namespace {

namespace fs = std::filesystem;

/// Space is freed by rewriting `index.json` and by sealing logs, so no other new file may take the last of a disk.
constexpr std::uint64_t reserved_bytes = 64 << 20;
constexpr std::uint64_t largest_seal_bytes = 64;

Result<> check_room(const fs::path& path, std::uint64_t size) {
  struct statvfs disk{};
  if (size <= largest_seal_bytes || ::statvfs(path.parent_path().c_str(), &disk) != 0) {
    return {};
  }
  const std::uint64_t reserved = std::min(reserved_bytes, disk.f_blocks * disk.f_frsize / 20);
  if (disk.f_bavail * disk.f_frsize < reserved && ::access(path.c_str(), F_OK) != 0) {
    return fail(ErrorKind::io, "cannot create {}: the disk is full, but for what deleting needs", path.string());
  }
  return {};
}

bool is_read_only(const fs::path& path) {
  struct statvfs disk{};
  return ::statvfs(path.c_str(), &disk) == 0 && (disk.f_flag & ST_RDONLY) != 0;
}

Version version_of(std::string_view bytes) {
  return fmt::format("{:016x}", checksum(bytes));
}

Result<File> open_folder(const fs::path& folder) {
  return File::open(folder, O_RDONLY | O_DIRECTORY);
}

/// What is directly in a folder; nothing if there is no such folder.
Result<std::vector<fs::directory_entry>> entries_of(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::end(at); at.increment(error)) {
    entries.push_back(*at);
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    return fail(ErrorKind::io, "cannot list {}: {}", folder.string(), error.message());
  }
  return entries;
}

class FolderObject final : public Object, public std::enable_shared_from_this<FolderObject> {
 public:
  FolderObject(Result<std::string> path, DescriptorCache& files, Executor& io)
      : path_(std::move(path)), files_(files), io_(io) {}

  Result<bool> try_read(ByteRange range, char* into) const override {
    const auto file = path_ ? files_.find(*path_) : nullptr;
    return file && file->read_cached(range, into);
  }

  Result<> read(ByteRange range, char* into) const override { return TRY(files_.open(TRY(path_)))->read(range, into); }

  void read_async(ByteRange range, Callback<std::string> done) const override {
    io_.post([self = shared_from_this(), range, done = std::move(done)] { done(self->read_bytes(range)); });
  }

  [[nodiscard]] bool is_near() const override { return true; }

 private:
  Result<std::string> path_;
  DescriptorCache& files_;
  Executor& io_;
};

class FolderStorage final : public Storage {
 public:
  FolderStorage(const fs::path& root, Executor& io, const Clock& clock, std::size_t max_open_files)
      : root_(fs::absolute(root / "").parent_path()),
        drafts_(std::make_shared<Drafts>(root_ / ".drafts", io, clock)),
        io_(io),
        files_(max_open_files) {}

  std::shared_ptr<const Object> open(const std::string& key) override {
    return std::make_shared<FolderObject>(path_of(key), files_, io_);
  }

  Result<VersionedBytes> get(const std::string& key) override {
    const fs::path path = TRY(path_of(key));
    VersionedBytes stored = TRY(read(path));
    TRY(make_durable_version(path, stored.version));
    return stored;
  }

  Result<> put(const std::string& key, std::string_view bytes) override {
    const fs::path path = TRY(prepare(key, bytes.size()));
    return replace(path, *TRY(write_draft(bytes)));
  }

  Result<> put_file(const std::string& key, const ScratchFile& file) override {
    const fs::path path = TRY(prepare(key, file.size()));
    TRY(file.file().sync());
    if (::link(file.file().path().c_str(), path.c_str()) == 0) {
      return sync_name(path);
    }
    // The name is taken, or the file is on another file system.
    const auto draft = TRY(start_draft());
    TRY(file.copy_to([&](std::string_view piece) { return draft->append(piece); }));
    TRY(draft->file().sync());
    return replace(path, *draft);
  }

  Result<Version> put_if(const std::string& key, std::string_view bytes,
                         const std::optional<Version>& expected) override {
    const fs::path path = TRY(prepare(key, bytes.size()));
    const auto draft = TRY(write_draft(bytes));
    TRY(expected ? replace_version(path, *expected, *draft) : create(path, *draft));
    return version_of(bytes);
  }

  Result<std::vector<ListedObject>> list(const std::string& prefix) override {
    TRY(check_key(prefix + "name"));
    std::vector<ListedObject> objects;
    TRY(list_into(objects, prefix.substr(0, prefix.rfind('/') + 1), prefix));
    std::ranges::sort(objects, {}, &ListedObject::key);
    return objects;
  }

  Result<std::vector<std::string>> list_folders() override {
    std::vector<std::string> folders;
    for (const fs::directory_entry& entry : TRY(entries_of(root_))) {
      std::error_code error;
      if (std::string name = entry.path().filename(); check_key(name) && entry.is_directory(error)) {
        folders.push_back(std::move(name));
      }
    }
    std::ranges::sort(folders);
    return folders;
  }

  Result<> remove(const std::string& key) override {
    const std::string path = TRY(path_of(key));
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) {
      return system_failure("delete", path);
    }
    files_.forget(path);
    const std::lock_guard lock(mutex_);
    durable_versions_.erase(path);
    return {};
  }

  Result<> discard_unfinished_puts(Duration age) override {
    for (const fs::directory_entry& draft : TRY(entries_of(drafts_->folder()))) {
      std::error_code error;
      if (const auto written = draft.last_write_time(error);
          !error && fs::file_time_type::clock::now() - written >= age) {
        fs::remove(draft.path(), error);
      }
      if (error && error != std::errc::no_such_file_or_directory) {
        return fail(ErrorKind::io, "cannot delete {}: {}", draft.path().string(), error.message());
      }
    }
    return {};
  }

 private:
  [[nodiscard]] Result<std::string> path_of(const std::string& key) const {
    TRY(check_key(key));
    return (root_ / key).string();
  }

  /// The path of a key, in a folder that will survive a loss of power.
  Result<fs::path> prepare(const std::string& key, std::uint64_t size) {
    fs::path path = TRY(path_of(key));
    TRY(make_durable_folder(path.parent_path()));
    TRY(check_room(path, size));
    return path;
  }

  static Result<VersionedBytes> read(const fs::path& path) {
    std::string bytes = TRY(read_file(path));
    Version version = version_of(bytes);
    return VersionedBytes{std::move(bytes), std::move(version)};
  }

  Result<> make_durable_version(const fs::path& path, const Version& version) {
    if (const std::lock_guard lock(mutex_); durable_versions_[path] == version) {
      return {};
    }
    if (const Result<> synced = sync_name(path); !synced && !is_read_only(path)) {
      return fail(ErrorKind::io, "{}", synced.error().message);
    }
    const std::lock_guard lock(mutex_);
    durable_versions_[path] = version;
    return {};
  }

  /// Whoever made a folder may not have synced it yet, so each process syncs those under the root once.
  Result<> make_durable_folder(const fs::path& folder) {
    if (const std::lock_guard lock(mutex_); durable_folders_.contains(folder)) {
      return {};
    }
    const bool above_root = folder.native().size() < root_.native().size();
    if (above_root && ::access(folder.c_str(), F_OK) == 0) {
      return {};
    }
    if (folder.has_relative_path()) {
      TRY(make_durable_folder(folder.parent_path()));
    }
    if (::mkdir(folder.c_str(), 0750) != 0 && errno != EEXIST) {
      return system_failure("create", folder.native());
    }
    TRY(TRY(open_folder(folder.parent_path())).sync());
    const std::lock_guard lock(mutex_);
    durable_folders_.insert(folder);
    return {};
  }

  Result<std::shared_ptr<ScratchFile>> start_draft() {
    TRY(make_durable_folder(drafts_->folder()));
    return drafts_->start();
  }

  Result<std::shared_ptr<ScratchFile>> write_draft(std::string_view bytes) {
    auto draft = TRY(start_draft());
    TRY(draft->append(bytes));
    TRY(draft->file().sync());
    return draft;
  }

  static Result<> create(const fs::path& path, const ScratchFile& draft) {
    if (::link(draft.file().path().c_str(), path.c_str()) == 0) {
      return sync_name(path);
    }
    if (errno == EEXIST) {
      return fail(ErrorKind::conflict, "{} was written by someone else", path.string());
    }
    return system_failure("create", path.native());
  }

  Result<> replace(const fs::path& path, const ScratchFile& draft) {
    TRY(move_into_place(path, draft));
    return sync_name(path);
  }

  Result<> move_into_place(const fs::path& path, const ScratchFile& draft) {
    if (::rename(draft.file().path().c_str(), path.c_str()) != 0) {
      return system_failure("replace", path.native());
    }
    files_.forget(path);
    return {};
  }

  /// Other writers wait for the lock even if this process is frozen, so it is not held while the disk syncs.
  Result<> replace_version(const fs::path& path, const Version& expected, const ScratchFile& draft) {
    TRY(compare_and_move(path, expected, draft));
    return sync_name(path);
  }

  Result<> compare_and_move(const fs::path& path, const Version& expected, const ScratchFile& draft) {
    const File folder = TRY(open_folder(path.parent_path()));
    TRY(folder.lock());
    const Result<VersionedBytes> current = read(path);
    if (!current && current.error().kind != ErrorKind::not_found) {
      return fail(current.error());
    }
    if (!current || current->version != expected) {
      return fail(ErrorKind::conflict, "{} was written by someone else", path.string());
    }
    return move_into_place(path, draft);
  }

  /// The object can be seen by now, so a failure leaves open whether it will last.
  static Result<> sync_name(const fs::path& path) {
    if (const Result<> synced = open_folder(path.parent_path()).and_then(&File::sync); !synced) {
      return fail(ErrorKind::unknown_outcome, "{}", synced.error().message);
    }
    return {};
  }

  Result<> list_into(std::vector<ListedObject>& objects, const std::string& folder, const std::string& prefix) const {
    for (const fs::directory_entry& entry : TRY(entries_of(root_ / folder))) {
      std::string key = folder + entry.path().filename().string();
      if (!key.starts_with(prefix) || !check_key(key)) {
        continue;
      }
      std::error_code error;
      if (entry.is_directory(error)) {
        TRY(list_into(objects, key + '/', prefix));
      } else if (const std::uintmax_t size = entry.file_size(error); !error) {
        objects.push_back({std::move(key), size});
      } else if (error != std::errc::no_such_file_or_directory) {
        return fail(ErrorKind::io, "cannot measure {}: {}", entry.path().string(), error.message());
      }
    }
    return {};
  }

  fs::path root_;
  std::shared_ptr<Drafts> drafts_;
  Executor& io_;
  DescriptorCache files_;
  std::mutex mutex_;
  std::set<std::string> durable_folders_;
  std::map<std::string, Version> durable_versions_;
};

}  // namespace

std::unique_ptr<Storage> make_folder_storage(const std::string& root, Executor& io, const Clock& clock,
                                             std::size_t max_open_files) {
  return std::make_unique<FolderStorage>(root, io, clock, max_open_files);
}

}  // namespace millrace::storage
