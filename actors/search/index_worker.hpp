#pragma once

#include <caf/fwd.hpp>
#include <memory>
#include <string>

#include "actors/runtime/protocol.hpp"
#include "base/completion.hpp"
#include "search/index_search.hpp"

namespace millrace::actors {

/// Time is up: reply with the splits that are finished.
struct ReplyNow {};

/// Searches one index for one request, replies, and stops.
using IndexWorker = Protocol<ReplyNow>;

struct IndexWorkerConfig {
  std::shared_ptr<search::IndexSearch> search;
  Completion<search::IndexFindings> reply;
};

IndexWorker spawn_index_worker(caf::actor_system& system, const std::string& index, IndexWorkerConfig config);

}  // namespace millrace::actors
