#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "actors/indexing/source.hpp"
#include "metastore/leases.hpp"

namespace millrace::actors {

/// What storage tells of the other nodes.
struct Survey {
  std::shared_ptr<const metastore::Leases> leases;
  std::vector<std::string> indexes;
};

/// Renews the node's lease, and reads those of the others. It reports a survey as it starts, every two seconds while
/// a node is about that does not tell this one of its writes, whenever the cluster changes, and otherwise once a
/// minute. `Drain` gives the lease up.
using Presence = Protocol<Drain>;

struct PresenceConfig {
  const Services& services;
  std::function<void(Survey)> report;
};

Presence spawn_presence(caf::actor_system& system, std::string path, PresenceConfig config);

}  // namespace millrace::actors
