#pragma once

#include <string>

#include "actors/indexing/pipeline_context.hpp"

namespace millrace::actors {

/// Applies an index's retention, and deletes the files that it no longer needs. It goes on after the index is deleted.
using Janitor = Protocol<MetadataChanged>;

struct JanitorConfig {
  const Services& services;
  Metastore metastore;
  std::string index;
  metastore::MetadataPointer metadata;
};

Janitor spawn_janitor(caf::actor_system& system, std::string path, JanitorConfig config);

}  // namespace millrace::actors
