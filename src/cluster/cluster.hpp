#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "cluster/calls.hpp"
#include "cluster/view.hpp"
#include "config/node_config.hpp"
#include "metastore/leases.hpp"

namespace millrace::cluster {

/// This node's part in a cluster. Leases tell it whom to connect to, and links tell it who is there. Thread-safe.
class Cluster {
 public:
  /// `pool` takes large messages.
  Cluster(const std::string& node_id, const config::ClusterConfig& config, const Clock& clock, const Log& log,
          Metrics& metrics, Executor& pool);

  Calls calls;

  [[nodiscard]] ViewPointer view() const;
  [[nodiscard]] const metastore::ClusterContact& contact() const { return contact_; }

  /// Calls `changed` after each new view, on any thread, for as long as the result is held.
  [[nodiscard]] std::shared_ptr<const void> watch(std::function<void()> changed);

  /// Runs `job` at the next tick, or drops it if the node stops first.
  void after_tick(std::function<void()> job);

  /// Runs `job` at once, or at the first tick at which this node is not cut off.
  void when_known(std::function<void()> job);

  /// Whether each other node is linked, or has had the time to read this one's lease, and so will not miss its writes.
  [[nodiscard]] bool is_known() const;

  /// For the node's own course: `ready` once it has loaded its indexes, and `draining` as it stops.
  void set_state(NodeState state);

  /// From now on the view stays as it is, and nothing waits for a tick.
  void stop();

  // What the presence actor learns from storage.
  void lease_renewed(Time expires_at, Duration term);
  void leases_read(const std::vector<metastore::Lease>& leases, Time begun_at);

  // What the gateway needs.
  [[nodiscard]] std::string hello() const;
  /// The nodes that can be linked and are not.
  [[nodiscard]] std::map<std::string, metastore::ClusterContact> missing() const;
  void greeted(const std::shared_ptr<Link>& link, const Member& peer);
  void unlinked(Link& link);
  void tick();

 private:
  [[nodiscard]] bool has_met_all() const;
  [[nodiscard]] bool is_known_now() const;
  [[nodiscard]] View compose_view() const;
  void update(const std::function<void()>& change);
  void report(const View& before, const View& after) const;

  const metastore::ClusterContact contact_;
  const Clock& clock_;
  const Log& log_;
  Metrics& metrics_;

  /// Held while a view is made and told of, so that peers and the log hear of changes in order.
  std::recursive_mutex updating_;

  mutable std::mutex mutex_;
  Member self_;
  Time lease_start_ = Time::min();  ///< Since when it has had a lease without a break.
  Time lease_end_ = Time::max();    ///< It stays so for a node that may only read the storage.
  Time known_from_ = Time::max();
  std::optional<Time> leases_read_at_;
  std::vector<metastore::Lease> live_leases_;
  std::map<std::string, Member> linked_;
  std::map<std::string, Member> lost_;  ///< Until the leases are next read.
  std::uint64_t link_changes_ = 0;
  ViewPointer view_;
  std::vector<std::weak_ptr<const std::function<void()>>> watchers_;
  std::vector<std::function<void()>> after_tick_;
  bool has_stopped_ = false;
};

}  // namespace millrace::cluster
