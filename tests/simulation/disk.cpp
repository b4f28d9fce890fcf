#include "simulation/disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <filesystem>

namespace millrace::testing {
namespace {

namespace fs = std::filesystem;

Disk* current_disk = nullptr;

bool is_allowed() {
  errno = current_disk != nullptr ? current_disk->before_operation() : 0;
  return errno == 0;
}

}  // namespace

Disk::Disk(std::string root) : root_(std::move(root)) {
  current_disk = this;
}

Disk::~Disk() {
  current_disk = nullptr;
}

ino_t Disk::pin(const std::string& path) {
  struct stat status{};
  ::stat(path.c_str(), &status);
  if (!pinned_.contains(status.st_ino)) {
    pinned_.emplace(status.st_ino, storage::File::open(path, O_PATH).value());
  }
  return status.st_ino;
}

Disk::Folder Disk::read_folder(const std::string& path) {
  Folder folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    folder[entry.path().filename()] = pin(entry.path());
  }
  return folder;
}

void Disk::record_sync(const std::string& path) {
  if (fs::is_directory(path)) {
    synced_folders_[pin(path)] = read_folder(path);
  } else {
    synced_data_[pin(path)] = storage::File::open(path, O_RDONLY).value().read_all().value();
  }
}

DiskImage Disk::after_power_loss(const std::function<bool()>& reaches_disk) {
  DiskImage image;
  add_survivors("", reaches_disk, image);
  return image;
}

void Disk::add_survivors(const std::string& prefix, const std::function<bool()>& reaches_disk, DiskImage& image) {
  const std::string path = root_ + '/' + prefix;
  Folder current = read_folder(path);
  Folder synced = synced_folders_[pin(path)];
  Folder names = current;
  names.insert(synced.begin(), synced.end());
  std::erase_if(names, [](const auto& entry) { return entry.first.starts_with('.'); });
  for (const auto& [name, either] : names) {
    const ino_t inode = current[name] != synced[name] && reaches_disk() ? current[name] : synced[name];
    if (inode != 0 && fs::is_directory(path + name)) {
      add_survivors(prefix + name + '/', reaches_disk, image);
    } else if (inode != 0) {
      image[prefix + name] = synced_data_[inode];
    }
  }
}

// With `--wrap=NAME`, the linker turns calls of NAME into `__wrap_NAME`, and those of `__real_NAME` into NAME.
#define INTERCEPT(Outcome, name, ...)                    \
  Outcome real_##name(__VA_ARGS__) asm("__real_" #name); \
  Outcome fake_##name(__VA_ARGS__) asm("__wrap_" #name); \
  Outcome fake_##name(__VA_ARGS__)

INTERCEPT(ssize_t, write, int file, const void* bytes, std::size_t size) {
  if (current_disk != nullptr && current_disk->free_bytes == 0) {
    errno = ENOSPC;
    return -1;
  }
  return is_allowed() ? real_write(file, bytes, size) : -1;
}

INTERCEPT(int, fsync, int file) {
  if (current_disk == nullptr) {
    return real_fsync(file);
  }
  if (!is_allowed()) {
    return -1;
  }
  current_disk->record_sync(fmt::format("/proc/self/fd/{}", file));
  return 0;
}

INTERCEPT(int, link, const char* from, const char* to) {
  return is_allowed() ? real_link(from, to) : -1;
}

INTERCEPT(int, rename, const char* from, const char* to) {
  return is_allowed() ? real_rename(from, to) : -1;
}

INTERCEPT(int, unlink, const char* path) {
  return is_allowed() ? real_unlink(path) : -1;
}

INTERCEPT(int, mkdir, const char* path, mode_t mode) {
  return is_allowed() ? real_mkdir(path, mode) : -1;
}

INTERCEPT(int, statvfs64, const char* path, struct statvfs64* status) {
  const int outcome = real_statvfs64(path, status);
  if (outcome == 0 && current_disk != nullptr) {
    status->f_bavail = current_disk->free_bytes / status->f_frsize;
  }
  return outcome;
}

}  // namespace millrace::testing
