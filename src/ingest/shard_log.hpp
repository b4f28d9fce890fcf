#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "ingest/segment.hpp"
#include "metastore/index_metadata.hpp"
#include "metastore/layout.hpp"
#include "metastore/leases.hpp"
#include "storage/storage.hpp"

namespace millrace::ingest {

struct SegmentName {
  metastore::PartitionId shard;
  std::uint64_t number = 0;
};

struct LogEnd {
  std::uint64_t number = 0;  ///< One past the last segment that has documents.
  bool is_sealed = false;
};

/// Reads the last part of a key. Gives nothing if that is not the name of a segment.
std::optional<SegmentName> parse_segment_key(std::string_view key);

/// The logs of one index's shards, each a run of densely numbered segments that are written only if absent. Calls
/// block. Thread-safe.
class ShardLog {
 public:
  ShardLog(storage::Storage& storage, const metastore::IndexLocation& location)
      : storage_(&storage), prefix_(location.log_prefix()) {}

  /// Fails as `conflict` if the shard has been sealed. After that, or `unknown_outcome`, the writer must give it up.
  [[nodiscard]] Result<> append(const Segment& segment, std::span<const std::string> compressed_batches) const;

  [[nodiscard]] Result<LogEnd> end_of(const metastore::PartitionId& shard, metastore::Position checkpoint) const;

  /// Puts a seal after the shard's last segment, unless there is one, and gives the seal's number. The checkpoint must
  /// be one that the shard's writer can no longer move.
  [[nodiscard]] Result<std::uint64_t> seal(const metastore::PartitionId& shard, metastore::Position checkpoint,
                                           Time now) const;

  /// Reads a segment that comes before the seal, so one that is missing is `damaged`.
  [[nodiscard]] Result<Segment> read(const metastore::PartitionId& shard, metastore::Position position) const;

  /// The same, where only its number is known.
  [[nodiscard]] Result<Segment> read(const SegmentName& name) const { return load(key_of(name)); }

  /// Deletes the segments from number `from` up to but not including `to`, which must be published.
  [[nodiscard]] Result<> truncate(const metastore::PartitionId& shard, std::uint64_t from, std::uint64_t to) const;

 private:
  [[nodiscard]] std::string key_of(const SegmentName& name) const;
  [[nodiscard]] Result<Segment> load(const std::string& key) const;

  storage::Storage* storage_;
  std::string prefix_;
};

/// The tokens of the shards that `taker` should take over: those of its own node's earlier generations and, if the
/// other nodes' leases are given, those whose holder has none and has not touched them for the length of one.
std::map<metastore::PartitionId, std::string> abandoned_shards(const metastore::Shards& shards,
                                                               const metastore::Holder& taker,
                                                               const metastore::Leases* peers, Time now,
                                                               Duration lease);

/// Stops every writer that has not heard that its index was deleted.
Result<> seal_retired_shards(storage::Storage& storage, const std::string& index,
                             const metastore::IndexMetadata& metadata, Time now);

}  // namespace millrace::ingest
