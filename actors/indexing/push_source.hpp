#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "actors/indexing/merge_planner.hpp"
#include "actors/indexing/source.hpp"
#include "ingest/append_queue.hpp"
#include "metastore/leases.hpp"

namespace millrace::actors {

using ingest::Append;

/// Completes when all that has been acknowledged is searchable, or published.
struct Sync {
  enum class Until : std::uint8_t { searchable, published };

  Until until = Until::searchable;
  Completion<> done;
};

/// The leases of the other nodes, as just read. Shards whose holders have none are to be taken over.
struct PeersSeen {
  std::shared_ptr<const metastore::Leases> leases;
};

/// Writes batches to a shard's log, acknowledges them, and passes them to the indexer. It opens its shard on the first
/// write. Before that, it replays the shards of this node's earlier generations, and then ends the catalog's replay.
using PushSource = Protocol<MetadataChanged, Drain, Append, Sync, PeersSeen>;

struct PushSourceConfig {
  PipelineContext context;
  Indexer indexer;
  MergePlanner planner;
  bool is_restart = false;
};

PushSource spawn_push_source(caf::actor_system& system, std::string path, PushSourceConfig config);

}  // namespace millrace::actors
