#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::sources {

struct FileAddress {
  std::string bucket;  ///< Empty for a local file.
  std::string path;    ///< The object's key, or an absolute path.

  [[nodiscard]] bool is_local() const { return bucket.empty(); }
  [[nodiscard]] std::string uri() const;

  bool operator==(const FileAddress&) const = default;
};

/// Reads an absolute path, a `file://` URI or an `s3://` URI. Nothing in it is an escape.
Result<FileAddress> parse_file_address(std::string_view text);

/// A file as it was at one time. Reads are pinned to it, so that offsets keep their meaning.
struct FileVersion {
  FileAddress address;
  std::uint64_t size = 0;
  std::string tag;              ///< An object's ETag without its quotes, or a digest of a local file's two ends.
  std::string version_id = {};  ///< Finds an object that has since been overwritten. No part of its identity.

  /// The name of its checkpoint: `URI#SIZE-TAG`.
  [[nodiscard]] std::string partition() const;
  static std::optional<FileVersion> of_partition(const std::string& partition);

  bool operator==(const FileVersion&) const = default;
};

}  // namespace millrace::sources
