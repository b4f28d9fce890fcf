#pragma once

#include <functional>
#include <string>
#include <vector>

#include "actors/runtime/protocol.hpp"
#include "base/clock.hpp"
#include "base/executor.hpp"
#include "base/metrics.hpp"
#include "base/randomness.hpp"
#include "cluster/local_writes.hpp"
#include "metastore/catalog.hpp"
#include "metastore/change.hpp"
#include "storage/storage.hpp"

namespace millrace::cluster {
class Cluster;
}

namespace millrace::actors {

/// Replies, once the change is durable and in the catalog, with the revision that holds it.
struct Commit {
  using Reply = metastore::MetadataPointer;
  metastore::Change change;
};

/// Sets who is told of the first revision that is loaded and of each later one, ahead of the replies to its commits.
struct Subscribe {
  std::function<void(metastore::MetadataPointer)> listener;
};

/// Changes that another node has sent here, to the index's home.
struct CommitForPeer {
  std::vector<metastore::Change> changes;
  Completion<cluster::Committed> done;
};

/// A revision that another node has written.
struct Adopt {
  metastore::MetadataPointer metadata;
  Completion<> done;
};

/// The only writer of one index's `index.json` in this process. Changes that arrive during a write share the next one.
/// In a cluster it passes them to the index's home, whose actor shows each revision to all nodes before it replies.
/// It fails if it cannot load the file as it starts.
using Metastore = Protocol<Commit, Subscribe, CommitForPeer, Adopt>;

struct MetastoreConfig {
  std::string index;
  storage::Storage& storage;
  metastore::Catalog& catalog;
  Executor& io;
  const Clock& clock;
  Randomness& randomness;
  Metrics& metrics;
  cluster::Cluster* cluster = nullptr;
};

Metastore spawn_metastore(caf::actor_system& system, std::string path, MetastoreConfig config);

}  // namespace millrace::actors
