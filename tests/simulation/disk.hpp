#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "storage/file.hpp"

namespace millrace::testing {

/// The files under a folder, by their paths within it.
using DiskImage = std::map<std::string, std::string>;

/// Stands between this program and the system calls that change files, which the linker sends here. It knows what has
/// been synced, and so what a loss of power could leave. Only one may exist at a time.
class Disk {
 public:
  /// The folder is empty, and is itself durable.
  explicit Disk(std::string root);
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk();

  /// Runs before each write, sync, link, rename, unlink and mkdir. Gives the `errno` that it is to fail with, or zero.
  std::function<int()> before_operation = [] { return 0; };

  /// What the file system reports. At zero, writes fail too.
  std::uint64_t free_bytes = std::uint64_t{1} << 40;

  /// Data that was not synced is lost. For each name that was made, moved or deleted since its folder was synced,
  /// `reaches_disk` says whether that change lasts.
  DiskImage after_power_loss(const std::function<bool()>& reaches_disk);

  void record_sync(const std::string& path);

 private:
  /// By name, an inode's number.
  using Folder = std::map<std::string, ino_t>;

  ino_t pin(const std::string& path);
  Folder read_folder(const std::string& path);
  void add_survivors(const std::string& prefix, const std::function<bool()>& reaches_disk, DiskImage& image);

  std::string root_;
  std::map<ino_t, storage::File> pinned_;  ///< An open file keeps its number.
  std::map<ino_t, Folder> synced_folders_;
  std::map<ino_t, std::string> synced_data_;
};

}  // namespace millrace::testing
