#pragma once

#include <string>

#include "actors/indexing/pipeline_context.hpp"
#include "actors/indexing/publisher.hpp"

namespace millrace::actors {

/// The reply comes from the publisher. A failure stops the uploader, unless the package is a merge, which can wait.
struct UploadPackage {
  using Reply = void;
  indexing::Package package;
};

/// Stages splits and then puts their files, so that storage never holds a split that `index.json` has not heard of.
using Uploader = Protocol<UploadPackage>;

struct UploaderConfig {
  PipelineContext context;
  Publisher publisher;
};

Uploader spawn_uploader(caf::actor_system& system, std::string path, UploaderConfig config);

}  // namespace millrace::actors
