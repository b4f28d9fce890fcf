#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "metastore/snapshot_holds.hpp"
#include "storage/storage.hpp"

namespace millrace::metastore {

/// How to reach a node that is part of a cluster.
struct ClusterContact {
  std::string cluster_id;
  std::uint64_t protocol = 0;
  std::string host;
  std::uint64_t port = 0;

  bool operator==(const ClusterContact&) const = default;
};

/// A node's promise to look after its shards. Leases only save work: tokens and seals keep the data safe when a clock
/// is wrong or a node freezes.
struct Lease {
  std::string node_id;
  Time expires_at;
  std::optional<ClusterContact> cluster = {};
  OldestHolds holds = {};
};

/// When the lease of each node ends.
using Leases = std::map<std::string, Time>;

Result<> write_lease(storage::Storage& storage, const Lease& lease);

/// The leases of all nodes but this one. It deletes those that ended long ago.
Result<std::vector<Lease>> read_peer_leases(storage::Storage& storage, const std::string& node_id, Time now);

}  // namespace millrace::metastore
