#pragma once

#include <functional>
#include <string>

#include "actors/indexing/push_source.hpp"
#include "base/completion.hpp"

namespace millrace::actors {

/// Commits an operation, and completes once the pipelines follow it and any retired shard is sealed.
struct Administer {
  metastore::Operation operation;
  Completion<metastore::MetadataPointer> done;
};

/// Runs the janitor, the compactor and a pipeline for each enabled source of one index, as the metadata says. It passes
/// writes to the push source, holds them for a while if that is down, and creates the index for them if need be.
/// `PeersSeen` also makes it read what other nodes have published. In a cluster, only the index's home keeps house and
/// takes shards over, and a source runs where the view places it.
using IndexSupervisor = Protocol<Append, Sync, Administer, PeersSeen, Drain>;

struct IndexSupervisorConfig {
  const Services& services;
  SpawnSource spawn_source;
  Metastore metastore;
  std::string index;
  std::function<void()> on_loaded;  ///< Called once the catalog knows of the index.
};

IndexSupervisor spawn_index_supervisor(caf::actor_system& system, std::string path, IndexSupervisorConfig config);

}  // namespace millrace::actors
