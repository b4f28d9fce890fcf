#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "ingest/recent_ids.hpp"

namespace millrace::cluster {

/// Claims each index's ids on one node, so that a repeat is caught wherever it arrives. A node that is given an index's
/// ids doubts its memory, and they are looked for in the index for the length of the window.
class ClusterIds final : public ingest::IdClaims {
 public:
  ClusterIds(Cluster& cluster, ingest::RecentIds& local);

  void claim(std::vector<ingest::IdHash> ids, Granted granted) override;

 private:
  class Claiming;

  Cluster& cluster_;
  ingest::RecentIds& local_;
  std::shared_ptr<const void> watch_;
};

}  // namespace millrace::cluster
