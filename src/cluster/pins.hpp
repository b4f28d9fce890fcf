#pragma once

// Snapshots that have every acknowledged document of the cluster once.
//
//   read index.json again, if news of it may have been missed
//     -> each node that holds a shard keeps its runs, and tells of them and of any newer revision
//     -> take this node's snapshot, of a revision no older than theirs, and leave out the runs that it has published
//     -> a shard whose holder has not vouched for it, under the token that this revision has, is read from its log

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "cluster/local_writes.hpp"
#include "cluster/log_reader.hpp"
#include "search/search_service.hpp"

namespace millrace::cluster {

struct Pinned {
  std::vector<search::Target> targets;
  NodeIds silent;  ///< The nodes that were avoided, or were asked and did not reply.
};

/// Thread-safe.
class Pins {
 public:
  Pins(Cluster& cluster, LocalWrites& writes, metastore::Catalog& catalog, LogReader::Config logs);

  /// Does for a cluster what `search::pin_targets` does for a node. It asks nothing of the nodes that are `avoided`.
  void pin(std::vector<search::Target> targets, search::Freshness freshness, NodeIds avoided, Callback<Pinned> done);

 private:
  class Pinning;

  [[nodiscard]] bool is_in_doubt(const std::string& index, const View& view) const;
  void mark_read(const std::string& index, const View& view);
  void sweep_logs();

  Cluster& cluster_;
  LocalWrites& writes_;
  metastore::Catalog& catalog_;
  LogReader logs_;

  mutable std::mutex mutex_;
  std::map<std::string, std::uint64_t> read_at_;  ///< The view's `link_changes` when each index was last read.
};

}  // namespace millrace::cluster
