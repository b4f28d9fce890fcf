#pragma once

#include <string>
#include <vector>

#include "actors/indexing/pipeline_context.hpp"
#include "actors/indexing/uploader.hpp"

namespace millrace::actors {

/// Replies when the merged split is published, or with why it is not.
struct MergeSplits {
  using Reply = void;
  std::vector<metastore::SplitMetadata> parents;
};

using MergeExecutor = Protocol<MergeSplits>;

struct MergeExecutorConfig {
  PipelineContext context;
  Uploader uploader;
};

MergeExecutor spawn_merge_executor(caf::actor_system& system, std::string path, MergeExecutorConfig config);

}  // namespace millrace::actors
