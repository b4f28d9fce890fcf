#pragma once

#include <map>
#include <string>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "storage/storage.hpp"

namespace millrace::metastore {

/// A node's promise to look after its shards. Leases only save work: tokens and seals keep the data safe when a clock
/// is wrong or a node freezes.
struct Lease {
  std::string node_id;
  Time expires_at;
};

/// When the lease of each node ends.
using Leases = std::map<std::string, Time>;

Result<> write_lease(storage::Storage& storage, const Lease& lease);

/// The leases of all nodes but this one. It deletes those that ended long ago.
Result<Leases> read_peer_leases(storage::Storage& storage, const std::string& node_id, Time now);

}  // namespace millrace::metastore
