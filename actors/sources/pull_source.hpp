#pragma once

#include <string>

#include "actors/indexing/source.hpp"
#include "base/executor.hpp"
#include "ingest/ingest_service.hpp"
#include "sources/source_roots.hpp"

namespace millrace::actors {

/// What a node lends its pull sources. It outlives their actors and their readers.
struct PullServices {
  const sources::SourceRoots& roots;
  ingest::IngestService& dead_letters;
  Executor& readers;  ///< Must give each job a thread, for as long as it runs.
};

/// The first stage of the pipeline of a file, a queue or a topic.
///
///     reader threads -> Feed -> this actor -> indexer
///                                 |   '-> heavy pool: parses chunks side by side
///                                 '-> dead-letter index
///
/// A chunk goes to the indexer after those before it, and only once its dead letters are durable.
Source spawn_pull_source(const PullServices& pull, caf::actor_system& system, std::string path, SourceConfig config);

}  // namespace millrace::actors
