#include "cluster/cluster.hpp"

#include <algorithm>
#include <utility>

namespace millrace::cluster {
namespace {

constexpr Metric linked_peers{"millrace_linked_peers", "Other nodes of the cluster that this one is connected to."};
constexpr Metric unreachable_peers{"millrace_unreachable_peers", "Nodes of the cluster that have a lease and no link."};

/// The others read the leases once in a term, and this is the time that a reading may take.
constexpr std::chrono::seconds reading_time{1};

metastore::ClusterContact contact_of(const config::ClusterConfig& config) {
  const config::ListenAddress address = config.advertise.value_or(config.listen.value_or(config::ListenAddress{}));
  return {config.id, protocol_version, address.host, address.port};
}

std::string address_of(const metastore::ClusterContact& contact) {
  return fmt::format("{}:{}", contact.host, contact.port);
}

}  // namespace

Cluster::Cluster(const std::string& node_id, const config::ClusterConfig& config, const Clock& clock, const Log& log,
                 Metrics& metrics, Executor& pool)
    : calls(clock, pool),
      contact_(contact_of(config)),
      clock_(clock),
      log_(log),
      metrics_(metrics),
      self_{node_id, address_of(contact_), config.indexes, config.searches},
      view_(std::make_shared<const View>(compose_view())) {}

ViewPointer Cluster::view() const {
  const std::scoped_lock lock(mutex_);
  return view_;
}

std::shared_ptr<const void> Cluster::watch(std::function<void()> changed) {
  auto watcher = std::make_shared<const std::function<void()>>(std::move(changed));
  const std::scoped_lock lock(mutex_);
  std::erase_if(watchers_, [](const auto& earlier) { return earlier.expired(); });
  watchers_.push_back(watcher);
  return watcher;
}

void Cluster::after_tick(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  if (!has_stopped_) {
    after_tick_.push_back(std::move(job));
  }
}

void Cluster::when_known(std::function<void()> job) {
  update([] {});
  if (view()->own().state == NodeState::cut_off) {
    after_tick([this, job = std::move(job)] { when_known(job); });
  } else {
    job();
  }
}

bool Cluster::is_known() const {
  const std::scoped_lock lock(mutex_);
  return is_known_now();
}

void Cluster::set_state(NodeState state) {
  update([&] { self_.state = state; });
}

void Cluster::lease_renewed(Time expires_at, Duration term) {
  update([&] {
    const Time now = clock_.now();
    if (const Time end = std::exchange(lease_end_, expires_at); end <= now || end == Time::max()) {
      lease_start_ = now;
      known_from_ = now + term + reading_time;
    }
  });
}

void Cluster::leases_read(const std::vector<metastore::Lease>& leases, Time begun_at) {
  update([&] {
    leases_read_at_ = begun_at;
    live_leases_.clear();
    std::ranges::copy_if(leases, std::back_inserter(live_leases_),
                         [now = clock_.now()](const metastore::Lease& lease) { return lease.expires_at > now; });
    std::erase_if(lost_, [&](const auto& lost) {
      return !std::ranges::contains(live_leases_, lost.first, &metastore::Lease::node_id);
    });
  });
}

std::string Cluster::hello() const {
  return encode(view()->own());
}

std::map<std::string, metastore::ClusterContact> Cluster::missing() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, metastore::ClusterContact> missing;
  for (const metastore::Lease& lease : live_leases_) {
    if (lease.cluster && lease.cluster->cluster_id == contact_.cluster_id &&
        lease.cluster->protocol == protocol_version && !linked_.contains(lease.node_id)) {
      missing.emplace(lease.node_id, *lease.cluster);
    }
  }
  return missing;
}

void Cluster::greeted(const std::shared_ptr<Link>& link, const Member& peer) {
  const std::scoped_lock in_order(updating_);
  const bool is_new = !view()->is_linked(peer.node_id);
  if (is_new) {
    calls.add_link(link);
    link->greet(hello());
  }
  update([&] {
    link_changes_ += is_new ? 1 : 0;
    lost_.erase(peer.node_id);
    linked_[peer.node_id] = peer;
  });
  if (peer.state == NodeState::cut_off) {
    link->give_up_calls("it is cut off from storage");
  }
}

void Cluster::unlinked(Link& link) {
  calls.remove_link(link);
  update([&] {
    ++link_changes_;
    if (auto peer = linked_.extract(link.node_id())) {
      lost_.insert(std::move(peer));
    }
  });
  link.close();
}

void Cluster::tick() {
  update([] {});
  for (const std::shared_ptr<Link>& link : calls.links()) {
    link->expire_calls(clock_.now());
  }
  std::unique_lock lock(mutex_);
  const auto jobs = std::exchange(after_tick_, {});
  lock.unlock();
  std::ranges::for_each(jobs, [](const auto& job) { job(); });
}

void Cluster::stop() {
  std::unique_lock lock(mutex_);
  has_stopped_ = true;
  const auto dropped = std::exchange(after_tick_, {});
  lock.unlock();
}

/// A node that a reading begun within this one's lease does not show will find that lease when it first reads. A node
/// that had this one's address has gone.
bool Cluster::has_met_all() const {
  return leases_read_at_ >= lease_start_ && std::ranges::all_of(live_leases_, [this](const metastore::Lease& lease) {
           return !lease.cluster || lease.cluster->cluster_id != contact_.cluster_id ||
                  linked_.contains(lease.node_id) || address_of(*lease.cluster) == self_.address;
         });
}

bool Cluster::is_known_now() const {
  const Time now = clock_.now();
  return known_from_ <= now && now < lease_end_;
}

View Cluster::compose_view() const {
  View view{.self = self_.node_id, .link_changes = link_changes_};
  std::map<std::string, Member> members = linked_;
  Member& own = members[self_.node_id] = self_;
  own.state = own.state == NodeState::ready && !is_known_now() ? NodeState::cut_off : own.state;
  for (const auto& [node_id, member] : lost_) {
    members.try_emplace(node_id, member).first->second.state = NodeState::unreachable;
  }
  for (const metastore::Lease& lease : live_leases_) {
    if (lease.cluster && lease.cluster->cluster_id == contact_.cluster_id) {
      members.try_emplace(lease.node_id, lease.node_id, address_of(*lease.cluster), false, false,
                          NodeState::unreachable);
    } else if (!members.contains(lease.node_id)) {
      view.strangers.insert(lease.node_id);
    }
  }
  for (auto& [node_id, member] : members) {
    view.members.push_back(std::move(member));
  }
  return view;
}

void Cluster::update(const std::function<void()>& change) {
  const std::scoped_lock in_order(updating_);
  std::unique_lock lock(mutex_);
  change();
  if (has_met_all()) {
    known_from_ = Time::min();
  }
  const ViewPointer after = std::make_shared<const View>(compose_view());
  if (has_stopped_ || *after == *view_) {
    return;
  }
  const ViewPointer before = std::exchange(view_, after);
  const auto watchers = watchers_;
  lock.unlock();

  report(*before, *after);
  if (before->own() != after->own()) {
    std::ranges::for_each(calls.links(), [body = hello()](const auto& link) { link->greet(body); });
  }
  for (const auto& watcher : watchers) {
    if (const auto changed = watcher.lock()) {
      (*changed)();
    }
  }
}

void Cluster::report(const View& before, const View& after) const {
  for (const Member& member : after.members) {
    const Member* known = before.find(member.node_id);
    const NodeState was = known == nullptr ? NodeState::unreachable : known->state;
    if (was == member.state) {
      continue;
    }
    if (was == NodeState::unreachable) {
      log_.info("node joined", {{"node", member.node_id}, {"address", member.address}});
    } else if (member.state == NodeState::unreachable) {
      was == NodeState::draining ? log_.info("node left", {{"node", member.node_id}})
                                 : log_.warning("node lost", {{"node", member.node_id}});
    } else if (member.state == NodeState::cut_off) {
      log_.warning("node cut off from storage", {{"node", member.node_id}});
    }
  }
  const std::size_t linked = after.linked_peers().size();
  metrics_.set(linked_peers, {}, static_cast<double>(linked));
  metrics_.set(unreachable_peers, {}, static_cast<double>(after.members.size() - 1 - linked));
}

}  // namespace millrace::cluster
