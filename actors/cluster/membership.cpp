#include "actors/cluster/membership.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>

#include "actors/cluster/gateway.hpp"
#include "actors/runtime/messaging.hpp"
#include "cluster/certificates.hpp"
#include "cluster/metadata_calls.hpp"
#include "http/server.hpp"

namespace millrace::actors {
namespace {

using namespace std::chrono_literals;

void wait_until(Duration patience, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace

Result<> check_cluster_settings(const config::NodeConfig& config) {
  const config::ClusterConfig& cluster = config.cluster;
  if (!cluster.listen) {
    const bool is_plain = !cluster.advertise && cluster.certificates.empty() && cluster.indexes && cluster.searches;
    return is_plain ? Result<>() : fail(ErrorKind::invalid_argument, "the cluster's settings need cluster_listen");
  }
  const config::ListenAddress& advertised = cluster.advertise ? *cluster.advertise : *cluster.listen;
  if (advertised.host == "0.0.0.0" || advertised.host == "::" || advertised.port == 0 || cluster.listen->port == 0) {
    return fail(ErrorKind::invalid_argument,
                "other nodes cannot connect to {}:{}; give cluster_listen a port, and cluster_advertise this machine's "
                "own name or address",
                advertised.host, advertised.port);
  }
  if (!config.storage || config.storage->kind == config::StorageLocation::Kind::memory) {
    return fail(ErrorKind::invalid_argument, "a cluster needs a storage that all its nodes share");
  }
  if (!cluster.certificates.empty()) {
    return cluster::check_certificates(cluster::CertificateFiles(cluster.certificates));
  }
  // Whoever reaches the cluster's port needs no credential, so then even loopback must be shut.
  const bool has_credentials = std::filesystem::exists(config.credentials_file());
  if (has_credentials || !TRY(http::is_loopback(cluster.listen->host))) {
    return fail(ErrorKind::invalid_argument, "a cluster {} needs cluster_certificates, which `millrace certs` makes",
                has_credentials ? "with credentials" : "beyond loopback");
  }
  return {};
}

Membership::Membership(const Config& config)
    : config_(config),
      pins_(cluster_, config.writes, config.services.catalog,
            {config.services.storage, config.services.pools.io, config.services.pools.heavy, config.services.clock,
             config.services.randomness, config.services.page_cache}),
      ingest_(cluster_, config.writes, config.services.catalog, config.services.clock, config.services.pools.heavy,
              config.services.config.lease),
      search_(cluster_, pins_, config.search, config.leaves, config.services.clock, config.services.metrics,
              config.settings.spread_documents),
      ids_(cluster_, config.recent_ids) {
  cluster::serve_metadata(cluster_.calls, config.writes);
}

Result<> Membership::join(caf::actor_system& system, std::function<void(const Error&)> on_failure) {
  gateway_ = TRY(open_gateway(system, {config_.settings, cluster_, config_.services.pools.io, config_.services.log}));
  when_failed(gateway_, std::move(on_failure));
  wait_until(2 * config_.services.config.lease, [this] { return cluster_.is_known(); });
  cluster_.set_state(cluster::NodeState::ready);
  return {};
}

void Membership::announce_leaving() const {
  cluster_.set_state(cluster::NodeState::draining);
  std::this_thread::sleep_for(config_.settings.drain_delay);
}

void Membership::leave() const {
  wait_until(3s, [this] { return std::ranges::none_of(cluster_.calls.links(), &cluster::Link::owes_replies); });
  cluster_.stop();
  if (gateway_) {
    stop(gateway_);
  }
}

}  // namespace millrace::actors
