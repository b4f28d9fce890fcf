#include "actors/node/presence.hpp"

#include <algorithm>
#include <optional>

#include "actors/runtime/spawn.hpp"
#include "cluster/cluster.hpp"

namespace millrace::actors {
namespace {

using namespace std::chrono_literals;
using metastore::Leases;

constexpr Duration round_interval = 2s;
constexpr Duration lonely_survey_interval = 1min;
/// How often it frees what crashes have left of puts, and how long it lets one take.
constexpr Duration tidy_interval = 1h;

constexpr Metric live_peers{"millrace_live_peers", "Other nodes that hold a lease in this storage."};

class PresenceState {
 public:
  PresenceState(Self self, PresenceConfig config) : self_(self), config_(std::move(config)) {
    renew();
    if (cluster() == nullptr) {
      read_leases();
    }
    self_.after(lonely_survey_interval, [this] { tidy(); });
  }

  void handle(Drain drain) {
    drained_ = std::move(drain.done);
    if (!writing_) {
      renew();
    }
  }

 private:
  [[nodiscard]] const Services& services() const { return config_.services; }

  [[nodiscard]] cluster::Cluster* cluster() const { return services().cluster; }

  void renew() {
    writing_ = true;
    const Duration term = drained_ ? Duration::zero() : services().config.lease;
    const Time now = services().clock.now();
    metastore::Lease lease{services().node_id, now + term};
    if (cluster() != nullptr) {
      lease.cluster = cluster()->contact();
    }
    if (!drained_) {
      lease.holds = services().catalog.holds.own(now);
    }
    self_.offload(
        services().pools.io, [&storage = services().storage, lease] { return write_lease(storage, lease); },
        [this, expires_at = lease.expires_at, is_last = drained_.has_value()](const Result<>& written) {
          if (cluster() != nullptr && !drained_) {
            tell_cluster(written ? std::optional(expires_at) : std::nullopt);
          }
          on_renewed(written, is_last);
        });
  }

  /// Leases are first read once this node's is written, so that of two nodes that start together one sees the other.
  void tell_cluster(std::optional<Time> lease_end) {
    if (lease_end) {
      cluster()->lease_renewed(*lease_end, services().config.lease);
    }
    if (!watch_) {
      watch_ = cluster()->watch(self_.signal([this] { hurry(); }));
      hurry();
    } else if (lease_end && !cluster()->is_known()) {
      hurry();
    }
  }

  void hurry() {
    next_survey_ = std::chrono::steady_clock::time_point::min();
    if (is_reading_) {
      is_hurried_ = true;
    } else {
      read_leases();
    }
  }

  void rest(Duration interval) {
    is_reading_ = false;
    self_.after(std::exchange(is_hurried_, false) ? Duration::zero() : interval, [this, round = rounds_] {
      if (round == rounds_) {
        read_leases();
      }
    });
  }

  void on_renewed(const Result<>& written, bool is_last) {
    writing_ = false;
    if (drained_) {
      is_last ? (*drained_)(written) : renew();
      return;
    }
    // A node that cannot write must go on reading, so this is no reason to stop.
    if (!written) {
      services().log.warning("lease not renewed", {{"reason", written.error().message}});
    }
    self_.after(services().config.lease / 3, [this] {
      if (!drained_) {
        renew();
      }
    });
  }

  void read_leases() {
    is_reading_ = true;
    ++rounds_;
    self_.offload(
        services().pools.io,
        [&services = services()] {
          return metastore::read_peer_leases(services.storage, services.node_id, services.clock.now());
        },
        self_.or_quit([this, begun_at = services().clock.now()](const std::vector<metastore::Lease>& leases) {
          on_leases(leases, begun_at);
        }));
  }

  void on_leases(const std::vector<metastore::Lease>& read, Time begun_at) {
    const Time now = services().clock.now();
    Leases leases;
    metastore::OldestHolds holds;
    for (const metastore::Lease& lease : read) {
      leases[lease.node_id] = lease.expires_at;
      for (const auto& [index, taken_at] : lease.holds) {
        metastore::add_hold(holds, index, taken_at);
      }
    }
    services().catalog.holds.set_others(std::move(holds));
    const auto live = std::ranges::count_if(leases, [now](const auto& lease) { return lease.second > now; });
    services().metrics.set(live_peers, {}, static_cast<double>(live));
    if (cluster() != nullptr) {
      cluster()->leases_read(read, begun_at);
    }
    const bool has_company =
        std::ranges::any_of(read, [&](const metastore::Lease& lease) { return is_company(lease, now); });
    last_leases_ = std::move(leases);
    // In a cluster that is whole, links tell of whoever comes or goes.
    const Duration interval = has_company || cluster() == nullptr ? round_interval : services().config.lease;
    if (!has_company && self_.now() < next_survey_) {
      rest(interval);
      return;
    }
    next_survey_ = self_.now() + lonely_survey_interval;
    self_.offload(
        services().pools.io, [&storage = services().storage] { return storage.list_folders(); },
        self_.or_quit([this, interval](std::vector<std::string> folders) {
          config_.report({std::make_shared<const Leases>(last_leases_), std::move(folders)});
          rest(interval);
        }));
  }

  /// A lease that changes shows life whatever the clocks say. One that has just ended may leave shards to take over.
  [[nodiscard]] bool is_company(const metastore::Lease& lease, Time now) const {
    if (cluster() != nullptr && cluster()->view()->is_linked(lease.node_id) && lease.expires_at > now) {
      return false;
    }
    const auto last = last_leases_.find(lease.node_id);
    return last == last_leases_.end() || last->second != lease.expires_at ||
           lease.expires_at > now - 2 * services().config.lease;
  }

  void tidy() {
    self_.offload(
        services().pools.io, [&storage = services().storage] { return storage.discard_unfinished_puts(tidy_interval); },
        [this](const Result<>& discarded) {
          if (!discarded) {
            services().log.warning("unfinished puts not freed", {{"reason", discarded.error().message}});
          }
          self_.after(tidy_interval, [this] { tidy(); });
        });
  }

  Self self_;
  PresenceConfig config_;
  bool writing_ = false;
  std::optional<Completion<>> drained_;
  std::shared_ptr<const void> watch_;
  std::uint64_t rounds_ = 0;
  bool is_reading_ = false;
  bool is_hurried_ = false;
  Leases last_leases_;
  std::chrono::steady_clock::time_point next_survey_ = std::chrono::steady_clock::time_point::min();
};

}  // namespace

Presence spawn_presence(caf::actor_system& system, std::string path, PresenceConfig config) {
  return spawn<Presence, PresenceState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
