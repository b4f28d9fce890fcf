#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "storage/file.hpp"

namespace millrace::storage {

/// A local file for an object that is too large for the heap. It is deleted with this handle.
class ScratchFile {
 public:
  /// Fails if something is at the path already.
  static Result<std::shared_ptr<ScratchFile>> create(std::string path);

  explicit ScratchFile(File file) : file_(std::move(file)) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  Result<> append(std::string_view bytes);

  /// Passes the contents to the sink, a megabyte at a time.
  Result<> copy_to(const std::function<Result<>(std::string_view)>& sink) const;

 private:
  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace millrace::storage
