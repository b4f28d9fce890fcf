#pragma once

// The first stage of a pipeline. Each kind of source is an actor that
//
//   1. starts from what `PipelineContext::metadata` says is published, and keeps no progress of its own;
//   2. asks the indexer to take `IndexBatch`, in the order of each partition, and reads on when that is answered;
//   3. hears through `MetadataChanged` how far it has been published, and only then acknowledges anything upstream;
//   4. quits on a failure, or when it must give up what it has sent. The whole pipeline then starts again, with a new
//      token, and whatever was not published is dropped. So is it when the source is updated, toggled or reset.
//
// The documents of a source that pulls are searchable once they are published.

#include <functional>
#include <string>

#include "actors/indexing/indexer.hpp"
#include "actors/indexing/pipeline_context.hpp"
#include "base/completion.hpp"

namespace millrace::actors {

/// The node is shutting down. The source reads no more, has the indexer `Flush`, and then completes this.
struct Drain {
  Completion<> done;
};

using Source = Protocol<MetadataChanged, Drain>;

struct SourceConfig {
  PipelineContext context;
  Indexer indexer;
};

/// Starts the actor for any source but the push source.
using SpawnSource = std::function<Source(caf::actor_system& system, std::string path, SourceConfig config)>;

}  // namespace millrace::actors
