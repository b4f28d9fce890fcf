#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/clock.hpp"
#include "splitindex/query/pruning.hpp"

namespace millrace::metastore {

/// The source that every index has, for documents sent over HTTP.
inline constexpr std::string_view push_source_id = "push";

/// Marks the splits that were merged across sources. No source may have this id, so no planner loads them.
inline constexpr std::string_view compacted_source_id = "_compacted";

enum class SourceType : std::uint8_t { push, file, file_notifications, kafka };

/// Whether sources of this type keep their progress in the shard table.
bool uses_shards(SourceType type);

/// Also the `origin` of the shard's documents. It rises with the time at which the shard was opened.
using ShardId = std::uint64_t;

/// A place in a shard's log, as the number of segments and of documents before it.
struct Position {
  std::uint64_t segment = 0;
  std::uint64_t document = 0;

  auto operator<=>(const Position&) const = default;
};

/// A stretch of one shard's log, up to but not including `to`.
struct LogSpan {
  ShardId shard = 0;
  Position from;
  Position to;

  bool operator==(const LogSpan&) const = default;
};

struct Shard {
  std::string token;    ///< Only its holder may move the checkpoint.
  Position checkpoint;  ///< Everything before it is in published splits.

  bool operator==(const Shard&) const = default;
};

using Shards = std::map<ShardId, Shard>;

/// A split is staged before its file is put, and marked before its file is deleted.
enum class SplitState : std::uint8_t { staged, published, marked_for_deletion };

/// Where a split's documents came from. The split's footer repeats it.
struct Provenance {
  std::string source_id;
  std::vector<LogSpan> spans;
  std::vector<std::string> parents;  ///< The published splits that were merged into this one.
  Time first_arrival;
  Time last_arrival;

  bool operator==(const Provenance&) const = default;
};

struct SplitMetadata {
  std::string id;
  SplitState state = SplitState::staged;
  Time state_since;
  Provenance provenance;
  std::uint64_t document_count = 0;
  ByteRange footer;  ///< It ends where the file does.
  std::vector<splitindex::TimeBounds> time_bounds;

  bool operator==(const SplitMetadata&) const = default;
};

/// What `index.json` holds. A name that was never used has the default value, and a deleted index keeps a tombstone.
struct IndexMetadata {
  std::uint64_t revision = 0;
  std::vector<std::string> recent_operations;  ///< The ids of the last writes, oldest first.

  std::string incarnation;  ///< Empty unless the index exists.
  Time created_at;
  std::map<std::string, SourceType, std::less<>> sources;
  std::map<std::string, Shards, std::less<>>
      shard_table;  ///< An entry, even an empty one, for each source that `uses_shards`.
  ShardId last_shard_id = 0;
  std::vector<SplitMetadata> splits;  ///< Oldest first; a merged split takes the place of its first parent.

  std::map<std::string, Time> retired_incarnations;  ///< Deleted at these times, and not yet collected.

  [[nodiscard]] bool exists() const { return !incarnation.empty(); }
  /// Null if there is none.
  [[nodiscard]] const Shard* find_shard(std::string_view source_id, ShardId id) const;
  /// Whether the log of any source may hold documents that no published split does.
  [[nodiscard]] bool has_shards() const;

  bool operator==(const IndexMetadata&) const = default;
};

/// Gives the shard table exactly the entries that it should have.
void align_shard_table(IndexMetadata& index);

}  // namespace millrace::metastore
