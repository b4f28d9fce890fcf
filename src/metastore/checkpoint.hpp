#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"

namespace millrace::metastore {

/// Names a sequence of records that a source reads in order: a log, a file, a Kafka partition. Valid UTF-8.
using PartitionId = std::string;

/// A place in a partition. The default is its beginning.
struct Position {
  std::uint64_t offset = 0;  ///< Where to go on reading: a segment number, a byte, a Kafka offset.
  std::uint64_t record = 0;  ///< How many records come before it, if the source counts them.
  bool at_end = false;       ///< Nothing follows, and nothing ever will.

  auto operator<=>(const Position&) const = default;
};

/// A stretch of one partition, up to but not including `to`.
struct CheckpointDelta {
  PartitionId partition;
  Position from;
  Position to;

  bool operator==(const CheckpointDelta&) const = default;
};

/// Everything before these positions is published. A partition that is absent is at its beginning.
using Checkpoint = std::map<PartitionId, Position>;

/// Appends deltas, and joins each to the last of its partition if it follows on from that.
void append_deltas(std::vector<CheckpointDelta>& deltas, std::span<const CheckpointDelta> more);

/// One generation of one pipeline.
struct Holder {
  std::string node_id;
  std::string token;

  bool operator==(const Holder&) const = default;
};

/// A partition that is read by one holder at a time.
struct Shard {
  Holder holder;        ///< No one else may move the checkpoint.
  Position checkpoint;  ///< Everything before it is published.
  Time updated_at;      ///< When it was last opened, acquired or published to.

  bool operator==(const Shard&) const = default;
};

using Shards = std::map<PartitionId, Shard>;

}  // namespace millrace::metastore
