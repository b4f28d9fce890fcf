#pragma once

#include <string>

#include "actors/indexing/janitor.hpp"

namespace millrace::actors {

/// Takes the documents that delete tasks have hidden out of an index's splits, one split at a time.
using Purger = Protocol<MetadataChanged>;

Purger spawn_purger(caf::actor_system& system, std::string path, JanitorConfig config);

}  // namespace millrace::actors
