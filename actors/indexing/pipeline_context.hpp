#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "actors/metastore/metastore.hpp"
#include "actors/runtime/worker_pools.hpp"
#include "base/log.hpp"
#include "base/metrics.hpp"
#include "config/indexing_config.hpp"
#include "indexing/split_factory.hpp"
#include "metastore/catalog.hpp"
#include "metastore/layout.hpp"

namespace millrace::cluster {
class Cluster;
}

namespace millrace::actors {

/// What all of a node's write path shares. It outlives every actor and every job.
struct Services {
  std::string node_id;
  config::IndexingConfig config;
  storage::Storage& storage;
  metastore::Catalog& catalog;
  Executors pools;
  const Clock& clock;
  Randomness& randomness;
  const Log& log;
  Metrics& metrics;
  std::shared_ptr<splitindex::PageCache> page_cache;
  std::string scratch_folder;
  cluster::Cluster* cluster = nullptr;  ///< Null on a node that is alone.
};

/// What the actors of one generation of one source's pipeline share.
struct PipelineContext {
  const Services& services;
  Metastore metastore;
  metastore::IndexLocation location;
  std::string source_id;
  metastore::MetadataPointer metadata;  ///< As of the generation's start. It has the source's config and checkpoint.
  metastore::Holder holder;             ///< The generation's claim on the shards that it opens or acquires.
  std::stop_token stop;                 ///< Stops when the generation ends.

  /// A change that holds only for this incarnation of the index.
  [[nodiscard]] Commit commit(metastore::Operation operation) const {
    return {{std::move(operation), location.incarnation}};
  }

  /// The node's sizes and times, with the index's own in their place.
  [[nodiscard]] config::IndexingConfig config() const;

  [[nodiscard]] indexing::SplitFactory split_factory() const;

  /// Lets searches through, unless that is up to a later generation by now.
  void end_replay() const;
  void set_taking_over(bool is_taking_over) const;

  [[nodiscard]] Metrics::Labels labels() const { return {{"index", location.index}, {"source", source_id}}; }
};

/// A newer revision of the index, from any writer. It is how a source hears what has been published.
struct MetadataChanged {
  metastore::MetadataPointer metadata;
};

}  // namespace millrace::actors
