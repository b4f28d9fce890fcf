#pragma once

#include <string>

#include "actors/indexing/packager.hpp"
#include "actors/indexing/pipeline_context.hpp"
#include "ingest/source_batch.hpp"

namespace millrace::actors {

/// The reply is credit: it comes when the indexer has room for more. A few megabytes make a good batch.
struct IndexBatch {
  using Reply = void;
  ingest::SourceBatch batch;
};

/// Replies when all earlier batches are in runs, which for the push source means searchable.
struct Refresh {
  using Reply = void;
};

/// Replies when all earlier batches are published.
struct Flush {
  using Reply = void;
};

/// Seals batches into runs, and hands the runs on to be published.
using Indexer = Protocol<IndexBatch, Refresh, Flush>;

struct IndexerConfig {
  PipelineContext context;
  Packager packager;
};

Indexer spawn_indexer(caf::actor_system& system, std::string path, IndexerConfig config);

}  // namespace millrace::actors
