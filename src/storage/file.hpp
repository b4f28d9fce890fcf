#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/result.hpp"

namespace millrace::storage {

/// The failure that `errno` describes, as in "cannot open /data/x: Permission denied".
std::unexpected<Error> system_failure(std::string_view verb, std::string_view path);

/// An open local file or folder. Its errors name the path. Reads are thread-safe.
class File {
 public:
  /// The flags are those of open(2).
  static Result<File> open(std::string path, int flags);

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }

  Result<> read(ByteRange range, char* into) const;
  /// Gives false unless the whole range is in the page cache.
  [[nodiscard]] bool read_cached(ByteRange range, char* into) const;
  [[nodiscard]] Result<std::string> read_all() const;

  [[nodiscard]] Result<> append(std::string_view bytes) const;
  [[nodiscard]] Result<> write(std::uint64_t offset, std::string_view bytes) const;
  [[nodiscard]] Result<> sync() const;

  /// Keeps out every other locker, in any process, until the file is closed.
  [[nodiscard]] Result<> lock() const;
  /// Like `lock`, but gives false instead of waiting.
  [[nodiscard]] Result<bool> try_lock() const;

 private:
  File(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

  /// For a pipe or a device, which has no size.
  [[nodiscard]] Result<std::string> read_stream() const;

  std::string path_;
  int descriptor_;
};

Result<std::string> read_file(std::string path);

}  // namespace millrace::storage
