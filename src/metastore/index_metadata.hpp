#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "metastore/checkpoint.hpp"
#include "metastore/delete_task.hpp"
#include "metastore/index_settings.hpp"
#include "metastore/split_metadata.hpp"

namespace millrace::metastore {

/// The source that every index has, for documents sent over HTTP.
inline constexpr std::string_view push_source_id = "_push";

/// Marks the splits that were merged across sources. No source may have this id, so no planner loads them.
inline constexpr std::string_view compacted_source_id = "_compacted";

enum class SourceType : std::uint8_t { push, file, file_notifications, kafka };

/// Whether sources of this type keep their progress in the shard table, and not in their own checkpoint.
bool uses_shards(SourceType type);

struct Source {
  SourceType type = SourceType::file;
  std::string config;  ///< JSON that only the source's own code reads. It may hold secrets.
  bool enabled = true;
  /// Changes whenever the source is added, updated, toggled or reset, which shuts out its older pipelines.
  std::uint64_t epoch = 0;
  Checkpoint checkpoint;

  bool operator==(const Source&) const = default;
};

/// A deleted or cleared index whose files are yet to be collected.
struct RetiredIncarnation {
  Time since;
  Shards push_shards;  ///< Their writers may not know yet, so each needs a seal.

  bool operator==(const RetiredIncarnation&) const = default;
};

/// Another name for an index, which it may share with others.
struct Alias {
  std::optional<bool> takes_writes;  ///< If not said, it does while no other index has the alias.

  bool operator==(const Alias&) const = default;
};

using Aliases = std::map<std::string, Alias, std::less<>>;

struct PublishedTotals {
  std::uint64_t splits = 0;
  std::uint64_t documents = 0;
  std::uint64_t bytes = 0;
};

/// What `index.json` holds. A name that was never used has the default value, and a deleted index keeps a tombstone.
struct IndexMetadata {
  std::uint64_t revision = 0;
  std::vector<std::string> recent_operations;  ///< The ids of the last writes, oldest first.

  std::string incarnation;  ///< Empty unless the index exists.
  Time created_at;
  IndexSettings settings;
  Aliases aliases;
  std::map<std::string, Source, std::less<>> sources;
  /// An entry, even an empty one, for each source that `uses_shards`.
  std::map<std::string, Shards, std::less<>> shard_table;
  std::vector<SplitMetadata> splits;     ///< Oldest first; a merged split takes the place of its first parent.
  std::vector<DeleteTask> delete_tasks;  ///< Oldest first.

  std::map<std::string, RetiredIncarnation> retired_incarnations;

  [[nodiscard]] bool exists() const { return !incarnation.empty(); }
  [[nodiscard]] PublishedTotals published_totals() const;

  [[nodiscard]] std::uint64_t last_delete_task() const { return delete_tasks.empty() ? 0 : delete_tasks.back().number; }

  /// Whether a split is published and may hold deleted documents.
  [[nodiscard]] bool awaits_purge(const SplitMetadata& split) const {
    return split.is_published() && split.purged_up_to < last_delete_task();
  }

  /// These give null if there is none.
  [[nodiscard]] const Source* find_source(std::string_view source_id) const;
  [[nodiscard]] const Shard* find_shard(std::string_view source_id, const PartitionId& id) const;

  /// None for a source that is not in the shard table.
  [[nodiscard]] const Shards& shards_of(std::string_view source_id) const;

  /// How far a partition is published, wherever its source keeps that.
  [[nodiscard]] Position position_of(std::string_view source_id, const PartitionId& id) const;

  bool operator==(const IndexMetadata&) const = default;
};

using MetadataPointer = std::shared_ptr<const IndexMetadata>;

/// Gives the shard table exactly the entries that it should have.
void align_shard_table(IndexMetadata& index);

}  // namespace millrace::metastore
