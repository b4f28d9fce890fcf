#pragma once

#include <functional>

#include "base/bytes.hpp"
#include "base/result.hpp"
#include "sources/file/file_address.hpp"

namespace millrace::sources {

/// Fills `into` with a range, not empty, of one version of a file.
using ReadRange = std::function<Result<>(ByteRange range, char* into)>;

/// Where sources find files. Calls block. A file that is missing is `not_found`, one that is no longer the version
/// asked for is a `conflict`, and one that may never be read is an `invalid_argument`.
class FileStore {
 public:
  virtual ~FileStore() = default;

  virtual Result<FileVersion> look_up(const FileAddress& address) = 0;

  /// What it gives must not outlive the store.
  virtual Result<ReadRange> open(const FileVersion& version) = 0;
};

inline std::unexpected<Error> file_has_changed(const FileAddress& address) {
  return fail(ErrorKind::conflict, "{} was replaced before it had been read to its end", address.uri());
}

}  // namespace millrace::sources
