#pragma once

// One actor for each search, and one worker for each of its indexes.
//
//   scatter-gather        index worker         permits, search pool
//     pins every index
//     spawns ------------> prunes splits ------> a leaf for each split
//     at the deadline:
//     ReplyNow ----------> |
//     gathers <----------- findings <----------- the last leaf, or the first failure
//     merges in index order, then fetches the hits on the pool
//
// However the actor stops, it stops the leaves, and with them the workers.

#include <caf/fwd.hpp>
#include <functional>
#include <span>

#include "base/completion.hpp"
#include "metastore/catalog.hpp"
#include "search/index_search.hpp"
#include "search/search_service.hpp"

namespace millrace::actors {

struct ScatterGatherConfig {
  metastore::Catalog* catalog = nullptr;
  search::LeafResources* resources = nullptr;
  std::function<void(std::span<const search::Target>)> on_scatter;
  search::Search search;
  search::Deadline deadline;  ///< `Deadline::max()` for none.
  Completion<search::SearchResult> done;
};

void spawn_scatter_gather(caf::actor_system& system, ScatterGatherConfig config);

}  // namespace millrace::actors
