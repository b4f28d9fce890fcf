#pragma once

#include <utility>

#include "sources/file/file_store.hpp"
#include "sources/source_roots.hpp"

namespace millrace::sources {

/// The regular files under a node's source roots. A version is known by its contents, so it survives a copy, a touch
/// and lines added to the end.
class LocalFiles final : public FileStore {
 public:
  explicit LocalFiles(SourceRoots roots) : roots_(std::move(roots)) {}

  Result<FileVersion> look_up(const FileAddress& address) override;
  Result<ReadRange> open(const FileVersion& version) override;

 private:
  SourceRoots roots_;
};

}  // namespace millrace::sources
