#pragma once

#include <string>
#include <vector>

#include "actors/indexing/pipeline_context.hpp"

namespace millrace::actors {

/// Publishes new documents together with their checkpoint. A failure stops the publisher.
struct AddSplits {
  using Reply = void;
  std::vector<std::string> split_ids;
  std::vector<metastore::CheckpointDelta> deltas;
};

/// Publishes a merge. A failure is the reply: `conflict` if the merge has lost a race.
struct ReplaceSplits {
  using Reply = void;
  std::string split_id;
  std::vector<std::string> parents;
};

/// Publishes uploaded splits in the name of its generation.
using Publisher = Protocol<AddSplits, ReplaceSplits>;

struct PublisherConfig {
  PipelineContext context;
};

Publisher spawn_publisher(caf::actor_system& system, std::string path, PublisherConfig config);

}  // namespace millrace::actors
