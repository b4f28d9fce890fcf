#pragma once

#include <string>

#include "base/completion.hpp"
#include "metastore/change.hpp"

namespace millrace::metastore {

/// How the APIs change indexes and their sources. Thread-safe.
class MetastoreService {
 public:
  virtual ~MetastoreService() = default;

  /// Gives the stored metadata once the change is durable and the node's pipelines follow it. Only `CreateIndex` may
  /// name an index that never existed, and `Read` gives the tombstone of one that was deleted. `done` runs exactly
  /// once, within the call or on another thread, which it must not keep for long.
  virtual void commit(const std::string& index, Operation operation, Callback<MetadataPointer> done) = 0;
};

}  // namespace millrace::metastore
