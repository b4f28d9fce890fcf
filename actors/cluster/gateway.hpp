#pragma once

// The way to other nodes, and the only code that uses CAF's middleman.

#include <caf/actor.hpp>
#include <caf/fwd.hpp>

#include "base/executor.hpp"
#include "cluster/cluster.hpp"

namespace millrace::actors {

/// For a node of a cluster, loads the middleman, with TLS if there are certificates. They must have been checked.
void configure_network(caf::actor_system_config& system, const config::ClusterConfig& config);

struct GatewayConfig {
  const config::ClusterConfig& settings;
  cluster::Cluster& cluster;
  Executor& io;
  const Log& log;
};

/// Listens, connects to the nodes that the cluster misses until each answers, and ticks its clock. When it stops, so do
/// all calls. Everything must be served by now.
Result<caf::actor> open_gateway(caf::actor_system& system, const GatewayConfig& config);

}  // namespace millrace::actors
