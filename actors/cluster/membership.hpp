#pragma once

#include <caf/actor.hpp>
#include <functional>

#include "actors/indexing/pipeline_context.hpp"
#include "cluster/cluster_ids.hpp"
#include "cluster/cluster_ingest.hpp"
#include "cluster/cluster_search.hpp"

namespace millrace::actors {

/// Fails if the settings would let strangers into the cluster, or others could not reach the node.
Result<> check_cluster_settings(const config::NodeConfig& config);

/// The services of a node that a cluster changes.
struct Offices {
  ingest::IngestService& ingest;
  search::SearchService& search;
  ingest::IdClaims& ids;
};

/// A node's own services as those of a cluster, and its coming and going. Its calls block.
class Membership {
 public:
  struct Config {
    const config::ClusterConfig& settings;
    const Services& services;  ///< With a cluster.
    cluster::LocalWrites& writes;
    search::SearchService& search;
    search::LeafResources& leaves;
    ingest::RecentIds& recent_ids;
  };

  explicit Membership(const Config& config);

  Offices offices() { return {ingest_, search_, ids_}; }

  /// Opens the gateway, waits until the other nodes know of this one, and tells them that it is ready.
  /// Nothing supervises the gateway, so `on_failure` must end the node.
  Result<> join(caf::actor_system& system, std::function<void(const Error&)> on_failure);

  /// Stops being ready, and gives that time to reach the other nodes and any load balancer.
  void announce_leaving() const;

  /// Answers what the others have asked, if that is quick, and closes the gateway.
  void leave() const;

 private:
  Config config_;
  cluster::Cluster& cluster_ = *config_.services.cluster;
  cluster::Pins pins_;
  cluster::ClusterIngest ingest_;
  cluster::ClusterSearch search_;
  cluster::ClusterIds ids_;
  caf::actor gateway_;
};

}  // namespace millrace::actors
