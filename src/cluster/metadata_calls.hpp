#pragma once

// How an index's changes reach its home, and its revisions every node.

#include <functional>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "cluster/local_writes.hpp"

namespace millrace::cluster {

/// Keeps the code for all of an index's metadata in one place.
template <>
struct StandIn<metastore::MetadataPointer> {
  static std::optional<std::string> of(const metastore::MetadataPointer& metadata);
  static metastore::MetadataPointer restore(const std::optional<std::string>& bytes);
};

void serve_metadata(Calls& calls, LocalWrites& writes);

/// After `unavailable`, nothing was written.
void commit_at(Calls& calls, const std::string& home, const std::string& index, std::vector<metastore::Change> changes,
               Callback<Committed> done);

/// `done` runs once every linked node has the revision, or is too slow to wait for, and the rest know to look for it.
void announce(Cluster& cluster, const std::string& index, metastore::MetadataPointer metadata,
              std::function<void()> done);

}  // namespace millrace::cluster
