#pragma once

#include <caf/fwd.hpp>

#include "actors/runtime/protocol.hpp"
#include "base/completion.hpp"
#include "search/index_search.hpp"

namespace millrace::actors {

/// Time is up: reply with the splits that are finished.
struct ReplyNow {};

/// Searches one index for one request, after a survey if that needs one, replies, and stops.
using IndexWorker = Protocol<ReplyNow>;

struct IndexWorkerConfig {
  search::LeafResources* resources = nullptr;
  search::LeafTerms terms;
  metastore::SnapshotPointer snapshot;
  search::SpecPointer spec;
  bool position_is_untyped = false;
  Completion<search::IndexFindings> reply;
};

IndexWorker spawn_index_worker(caf::actor_system& system, IndexWorkerConfig config);

}  // namespace millrace::actors
