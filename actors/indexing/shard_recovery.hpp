#pragma once

// How a push source takes over a shard whose writer has gone:
//
//   acquire (the old token can publish no more) -> seal (the old writer can acknowledge no more)
//     -> replay from the checkpoint to the seal -> publish -> close the shard -> delete its segments
//
// If storage takes no writes, as when a disk is full, it replays what the log holds before it fails, so that the index
// can still be searched.

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "actors/indexing/indexer.hpp"
#include "actors/indexing/pipeline_context.hpp"
#include "actors/runtime/messaging.hpp"
#include "ingest/shard_log.hpp"

namespace millrace::actors {

/// Part of the state of a push source, which it stops on a failure.
class ShardRecovery {
 public:
  /// `on_progress` is called whenever `is_replaying` or `is_idle` may have changed.
  ShardRecovery(Self self, const PipelineContext& context, Indexer indexer, std::function<void()> on_progress);

  /// Takes the shards that still have these tokens. It must be idle.
  void take_over(std::map<metastore::PartitionId, std::string> tokens);

  /// Drops a shard of this generation's once all of it is published, and deletes its segments from `first_segment` on.
  /// The indexer must have been given everything up to `end`. It must be idle.
  void close(const metastore::PartitionId& shard, std::uint64_t first_segment, metastore::Position end);

  /// Whether some acknowledged documents are not yet searchable.
  [[nodiscard]] bool is_replaying() const { return phase_ == Phase::replaying; }
  [[nodiscard]] bool is_idle() const { return phase_ == Phase::idle; }

 private:
  enum class Phase : std::uint8_t { idle, replaying, closing };

  struct Stretch {
    metastore::PartitionId shard;
    std::uint64_t first_segment = 0;
    metastore::Position position;  ///< How far the indexer has been given it.
  };

  void on_acquired(const std::map<metastore::PartitionId, std::string>& tokens,
                   const Result<metastore::MetadataPointer>& acquired);
  void seal_next();
  void on_sealed(const Result<std::uint64_t>& seal);
  void on_replayed();
  void replay_until(std::uint64_t seal);
  void publish();
  void close_next();

  Self self_;
  const PipelineContext& context_;
  Indexer indexer_;
  ingest::ShardLog log_;
  std::function<void()> on_progress_;
  Phase phase_ = Phase::idle;
  std::optional<Error> write_failure_;
  std::deque<Stretch> to_replay_;
  std::deque<Stretch> to_close_;
};

}  // namespace millrace::actors
