#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "metastore/index_metadata.hpp"

namespace millrace::metastore {

/// Changes nothing. Committing it gives the stored state as of now.
struct Read {};

// The index.

/// Starts a new incarnation, with the push source.
struct CreateIndex {
  enum class IfExists : std::uint8_t { fail, keep, update, replace };

  std::string incarnation;
  IndexSettings settings = {};
  IfExists if_exists = IfExists::fail;  ///< The failure is a `conflict`.
  Aliases aliases = {};
};

struct UpdateIndex {
  IndexSettings settings;
};

/// Lays more fields over the mapping.
struct ExtendMapping {
  mapping::MappingPointer more;
};

struct ChangeAliases {
  Aliases added;
  std::vector<std::string> removed = {};
};

/// Starts a new incarnation with the same settings and sources, which read from their beginnings again.
struct ClearIndex {
  std::string incarnation;
};

/// Leaves a tombstone.
struct DeleteIndex {};

// Sources. Ids start with a letter, so none of these can touch the push source.

/// Fails as `conflict` if the source exists and `may_exist` is not set; if it is set, this is an update.
struct AddSource {
  std::string source_id;
  SourceType type = SourceType::file;
  std::string config = {};
  bool enabled = true;
  bool may_exist = false;
};

/// Keeps the source's progress. The type must be the one that it has.
struct UpdateSource {
  std::string source_id;
  SourceType type = SourceType::file;
  std::string config = {};
  bool enabled = true;
};

struct ToggleSource {
  std::string source_id;
  bool enabled = true;
};

/// Forgets the source's checkpoint and shards.
struct ResetSource {
  std::string source_id;
};

/// Deletes the source's shards too. Its splits stay.
struct DeleteSource {
  std::string source_id;
};

// Shards. The committed metadata tells who holds each one.

/// Adds the shards that are absent, at their beginnings. Those that exist keep their holders.
struct OpenShards {
  std::string source_id;
  std::vector<PartitionId> shards;
  Holder holder;
};

/// Takes shards from their holders, who can publish no more of them. It skips a shard that is gone or has changed
/// hands.
struct AcquireShards {
  std::string source_id;
  std::map<PartitionId, std::string> tokens;  ///< Of the holders that the caller last saw.
  Holder holder;
};

/// Lets a holder drop a shard that will not grow past `end`, and is published up to there.
struct CloseShard {
  std::string source_id;
  PartitionId shard;
  std::string token;
  Position end;
};

/// Without `force`, it fails as `conflict` unless each shard is absent or published to its end.
struct DeleteShards {
  std::string source_id;
  std::vector<PartitionId> shards;
  bool force = false;
};

/// Of the shards that are published to their end, drops those past the age and then the oldest beyond the count.
struct PruneShards {
  std::string source_id;
  std::optional<Duration> max_age = {};
  std::optional<std::uint64_t> max_count = {};
};

// Splits.

struct StageSplits {
  std::vector<SplitMetadata> splits;
};

/// Publishes staged splits of new documents, if any, and moves checkpoints in the same step. Each delta must start at
/// its partition's checkpoint, and in a shard that the token holds, which is what makes indexing exactly-once.
struct PublishSplits {
  std::string source_id;
  std::uint64_t epoch = 0;
  std::string token;
  std::vector<std::string> split_ids;
  std::vector<CheckpointDelta> deltas;
};

/// Publishes a staged split in place of its parents. Fails as `conflict` unless all of them are still published.
struct PublishMerge {
  std::string split_id;
  std::vector<std::string> parents;
};

/// Marks these splits for deletion, whatever their state. Unknown ids are skipped.
struct MarkSplits {
  std::vector<std::string> split_ids;
  std::optional<IndexSettings> if_settings = {};  ///< If given, it fails as `conflict` under any others.
};

/// Marks for deletion the splits that were staged no later than this, so that they can never be published.
struct AbandonSplits {
  Time staged_by;
};

/// Drops the records of marked splits and retired incarnations whose files are gone.
struct ForgetGarbage {
  std::vector<std::string> split_ids;
  std::vector<std::string> incarnations;
};

// Deleting documents.

/// Gives the task its number, and the mapping and time fields that the index has now.
struct AddDeleteTask {
  DeleteTask task;
};

/// Records what a look at splits has shown of the documents that the tasks up to this one delete.
struct RecordPurge {
  std::uint64_t task = 0;
  std::vector<std::string> untouched;  ///< These have none,
  std::vector<std::string> emptied;    ///< and these no others.
};

using Operation = std::variant<Read, CreateIndex, UpdateIndex, ClearIndex, DeleteIndex, AddSource, UpdateSource,
                               ToggleSource, ResetSource, DeleteSource, OpenShards, AcquireShards, CloseShard,
                               DeleteShards, PruneShards, StageSplits, PublishSplits, PublishMerge, MarkSplits,
                               AbandonSplits, ForgetGarbage, ExtendMapping, ChangeAliases, AddDeleteTask, RecordPurge>;

struct Change {
  Operation operation;
  std::string incarnation = {};  ///< If given, the change fails as `not_found` on any other.
};

/// Makes the whole change, or none of it.
Result<> apply_change(IndexMetadata& index, const Change& change, Time now);

}  // namespace millrace::metastore
