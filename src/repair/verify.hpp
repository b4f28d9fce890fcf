#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "metastore/index_metadata.hpp"
#include "storage/storage.hpp"

namespace millrace::repair {

struct DamagedSplit {
  std::string id;
  std::uint64_t document_count = 0;
  std::string fault;  ///< It names the file.
};

struct DamagedSegment {
  metastore::PartitionId shard;
  metastore::Position position;
  std::optional<std::string> key;  ///< Unless it is missing.
  std::string fault;               ///< It names the file.
};

struct Findings {
  metastore::IndexMetadata metadata;
  std::uint64_t sound_splits = 0;
  std::uint64_t sound_segments = 0;
  std::uint64_t sound_documents = 0;
  std::vector<DamagedSplit> splits;
  std::vector<DamagedSegment> segments;

  [[nodiscard]] std::vector<std::string> faults() const;
};

/// Reads every byte of the published splits of an index, and of what its log holds unpublished. It writes nothing, and
/// nodes may be running. It fails as `damaged` if `index.json` is, and as `not_found` if the name was never used.
Result<Findings> verify(storage::Storage& storage, const std::string& index);

}  // namespace millrace::repair
