#pragma once

#include <string>
#include <vector>

#include "actors/indexing/pipeline_context.hpp"
#include "actors/indexing/uploader.hpp"

namespace millrace::actors {

/// The reply comes from the publisher.
struct PackageRuns {
  using Reply = void;
  std::vector<indexing::Run> runs;
};

/// Turns runs into the split files to be stored, one for each partition.
using Packager = Protocol<PackageRuns>;

struct PackagerConfig {
  PipelineContext context;
  Uploader uploader;
};

Packager spawn_packager(caf::actor_system& system, std::string path, PackagerConfig config);

}  // namespace millrace::actors
