#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ingest/ingest_service.hpp"
#include "metastore/metastore_service.hpp"

namespace millrace::cluster {

struct Committed {
  std::vector<Result<>> verdicts;
  std::uint64_t revision = 0;  ///< One that holds the changes.
};

/// One node's own write path, with what the others may ask of it.
class LocalWrites : public ingest::IngestService, public metastore::MetastoreService {
 public:
  /// Writes the changes from here, wherever this node takes the index's home to be.
  virtual void commit_for_peer(const std::string& index, std::vector<metastore::Change> changes,
                               Callback<Committed> done) = 0;

  /// Completes once the catalog has this revision, or a later one.
  virtual void adopt(const std::string& index, metastore::MetadataPointer metadata, Callback<> done) = 0;
};

}  // namespace millrace::cluster
