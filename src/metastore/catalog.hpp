#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/completion.hpp"
#include "base/result.hpp"
#include "metastore/deletion.hpp"
#include "metastore/index_metadata.hpp"
#include "metastore/snapshot_holds.hpp"
#include "splitindex/file/split.hpp"

namespace millrace::metastore {

struct PublishedSplit {
  std::string id;
  std::string key;  ///< Of its object in storage. No other split ever has it.
  ByteRange footer;
  std::uint64_t document_count = 0;
  std::vector<splitindex::TimeBounds> time_bounds;
  Tags tags = {};
};

/// Documents that are acknowledged but not yet published, as a split in memory.
struct FreshRun {
  std::shared_ptr<const splitindex::Split> split;
  std::vector<splitindex::TimeBounds> time_bounds;
  std::uint64_t size = 0;
  std::vector<CheckpointDelta> deltas = {};  ///< The stretches of the push source's shards that it holds.
};

/// Whether a run with these deltas is in published splits.
bool is_published(const std::vector<CheckpointDelta>& deltas, const IndexMetadata& metadata);

/// A run that another node of the cluster has, and keeps for as long as this is held.
struct RemoteRun {
  std::string node_id;
  std::uint64_t pin = 0;     ///< What that node keeps it under,
  std::uint32_t number = 0;  ///< and its place among the index's runs there.
  std::vector<splitindex::TimeBounds> time_bounds;
  std::uint64_t document_count = 0;
  std::uint64_t size = 0;
  std::shared_ptr<const void> keeper;
};

/// Each searchable document of an index exactly once. The splits' objects outlast it by the collector's grace.
struct IndexSnapshot {
  std::string name;
  std::uint64_t revision = 0;
  std::shared_ptr<const std::vector<PublishedSplit>> splits;  ///< Oldest first. Never null.
  std::vector<FreshRun> runs;                                 ///< Oldest first.
  std::shared_ptr<const Deletions> deletions = {};            ///< Null if no split holds deleted documents.
  MetadataPointer metadata = {};                              ///< Of `revision`.
  bool is_taking_over = false;  ///< Whether the node holds another's shard, of which `runs` has only a part so far.
  std::vector<RemoteRun> remote_runs = {};  ///< Only a search adds these.
};

using SnapshotPointer = std::shared_ptr<const IndexSnapshot>;

/// The indexes that have each alias, in ascending order.
using AliasTable = std::map<std::string, std::vector<std::string>, std::less<>>;

/// What this node can search. The write path keeps it up to date, and searches read it without asking any actor.
/// Thread-safe; no call blocks for longer than it takes to update a map.
class Catalog {
 public:
  /// The indexes that exist, whatever their state, in ascending order.
  [[nodiscard]] std::shared_ptr<const std::vector<std::string>> names() const;

  [[nodiscard]] std::shared_ptr<const AliasTable> aliases() const;

  /// Fails as `not_found`, as `unavailable` while the index replays its log, or with what is wrong with the index.
  [[nodiscard]] Result<SnapshotPointer> snapshot(std::string_view index) const;

  /// Like `snapshot`, but waits for a replay. `done` runs within this call, or else on the thread that ends the
  /// replay, which it must not keep for long.
  void when_ready(std::string_view index, Callback<SnapshotPointer> done);

  /// The latest revision that this node has seen, even during a replay.
  [[nodiscard]] Result<MetadataPointer> metadata(std::string_view index) const;

  /// Shows a revision, and drops the runs that it covers. A tombstone removes the index.
  void set_metadata(const std::string& index, MetadataPointer metadata);

  /// Gives `retired` the key of each split that stops being published, on any thread, for as long as it is held.
  using Retired = std::function<void(const std::string&)>;
  void watch_splits(std::weak_ptr<const Retired> retired);

  /// Replaces an index's runs. Those that are published already are left out.
  void set_runs(const std::string& index, std::vector<FreshRun> runs);

  void set_taking_over(const std::string& index, bool is_taking_over);

  /// Holds searches back until `end_replay` or `fail_replay`.
  void begin_replay(const std::string& index);
  void end_replay(const std::string& index);

  /// Like `set_failure` if searches are being held back, and otherwise does nothing.
  void fail_replay(const std::string& index, Error failure);

  /// Fails searches, until the next replay.
  void set_failure(const std::string& index, Error failure);

  /// The size of the runs of all indexes.
  [[nodiscard]] std::uint64_t fresh_bytes() const;

  SnapshotHolds holds;

 private:
  struct Entry {
    MetadataPointer metadata;
    std::shared_ptr<const std::vector<PublishedSplit>> splits;
    std::shared_ptr<const Deletions> deletions;
    std::vector<FreshRun> runs;
    bool replaying = false;
    bool taking_over = false;
    std::optional<Error> failure;
    std::vector<Callback<SnapshotPointer>> waiters;
    SnapshotPointer snapshot;
    std::uint64_t fresh_bytes = 0;

    [[nodiscard]] bool is_listed() const { return failure || (metadata && metadata->exists()); }
    void take_snapshot(const std::string& name);
  };

  void update(const std::string& index, const std::function<void(Entry&)>& change);
  void list_names();
  [[nodiscard]] Result<SnapshotPointer> look_up(std::string_view index) const;

  mutable std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::shared_ptr<const std::vector<std::string>> names_ = std::make_shared<std::vector<std::string>>();
  std::shared_ptr<const AliasTable> aliases_ = std::make_shared<AliasTable>();
  std::uint64_t fresh_bytes_ = 0;
  std::weak_ptr<const Retired> retired_;
};

}  // namespace millrace::metastore
