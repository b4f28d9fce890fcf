#pragma once

#include "sources/file/file_store.hpp"
#include "storage/aws/session.hpp"

namespace millrace::sources {

/// The objects in S3 that the node's credentials can read. A version is known by its ETag.
class ObjectFiles final : public FileStore {
 public:
  explicit ObjectFiles(storage::aws::Session& session) : session_(session) {}

  Result<FileVersion> look_up(const FileAddress& address) override;
  Result<ReadRange> open(const FileVersion& version) override;

 private:
  storage::aws::Session& session_;
};

}  // namespace millrace::sources
