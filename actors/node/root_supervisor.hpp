#pragma once

//   _node/root
//    |- _node/presence
//    '- for each index, as one generation: INDEX/metastore and INDEX/supervisor
//                                                                |- INDEX/janitor
//                                                                |- INDEX/_compacted/...
//                                                                '- for each source: INDEX/SOURCE/...

#include <functional>
#include <string>
#include <variant>

#include "actors/indexing/index_supervisor.hpp"

namespace millrace::actors {

/// Passes a request to the actors of an index. Only a write, a creation or another node starts those of a new name.
struct Route {
  std::string index;
  std::variant<Append, Sync, Administer, CommitForPeer, Adopt> request;
};

/// Runs a function when the node's patience is over.
struct AfterPatience {
  std::function<void()> give_up;
};

/// Supervises the actors of every index that is in storage.
using RootSupervisor = Protocol<Route, AfterPatience, Drain>;

struct RootSupervisorConfig {
  const Services& services;
  SpawnSource spawn_source;
  Completion<> loaded;  ///< Completes once the catalog knows of each index in storage, or of why it cannot be read.
};

RootSupervisor spawn_root_supervisor(caf::actor_system& system, RootSupervisorConfig config);

}  // namespace millrace::actors
