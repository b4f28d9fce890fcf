#pragma once

#include <string>

#include "actors/indexing/merge_executor.hpp"
#include "actors/indexing/pipeline_context.hpp"

namespace millrace::actors {

/// No more splits are expected soon, so merges that gain little are worth doing until the next one comes.
struct Settle {};

/// Keeps one merge under way for as long as there is one to do. It plans only among the young splits that its own
/// source made on its own node; as the planner of `compacted_source_id`, only among those that no other planner owns.
using MergePlanner = Protocol<MetadataChanged, Settle>;

struct MergePlannerConfig {
  PipelineContext context;
  MergeExecutor executor;
};

MergePlanner spawn_merge_planner(caf::actor_system& system, std::string path, MergePlannerConfig config);

}  // namespace millrace::actors
