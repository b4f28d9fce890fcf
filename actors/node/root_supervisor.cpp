#include "actors/node/root_supervisor.hpp"

#include <map>
#include <optional>
#include <set>

#include "actors/node/presence.hpp"
#include "actors/runtime/spawn.hpp"
#include "actors/runtime/supervisor.hpp"
#include "base/join.hpp"

namespace millrace::actors {
namespace {

bool may_create(const Route& route) {
  const auto* administer = std::get_if<Administer>(&route.request);
  return administer != nullptr ? std::holds_alternative<metastore::CreateIndex>(administer->operation)
                               : !std::holds_alternative<Sync>(route.request);
}

void refuse(const Route& route, const Error& cause) {
  std::visit([&](const auto& request) { request.done(fail(cause)); }, route.request);
}

class RootSupervisorState {
 public:
  RootSupervisorState(Self self, RootSupervisorConfig config)
      : self_(self),
        config_(std::move(config)),
        node_actors_(self, {.log = services().log,
                            .metrics = services().metrics,
                            .index = {},
                            .source = {},
                            .start = [this](Supervisor& generation) { start_presence(generation); },
                            .on_failure = [this](const Error& cause) { config_.loaded(fail(cause)); }}) {}

  void handle(Route route) {
    // The pipelines that are draining may need a revision from their index's home.
    if (draining_ && !(std::holds_alternative<Adopt>(route.request) && indexes_.contains(route.index))) {
      refuse(route, {ErrorKind::unavailable, "the node is shutting down"});
      return;
    }
    if (!indexes_.contains(route.index) && !may_create(route)) {
      refuse(route, {ErrorKind::not_found, fmt::format("no such index [{}]", route.index)});
      return;
    }
    if (const Result<> checked = metastore::check_index_name(route.index); !checked) {
      refuse(route, checked.error());
      return;
    }
    const Index& index = open(route.index);
    if (index.failure) {
      refuse(route, *index.failure);
      return;
    }
    std::visit([&](auto& request) { index.pass(std::move(request)); }, route.request);
  }

  void handle(AfterPatience wait) { self_.after(services().config.patience, std::move(wait.give_up)); }

  /// The lease goes last, since other nodes take it as leave to take shards over.
  void handle(const Drain& drain) {
    draining_ = true;
    const Join<> join(indexes_.size(), self_.callback([this, done = drain.done](const std::vector<Result<>>& outcomes) {
      const auto finish = [done, outcomes](const Result<>& /*given_up*/) { done(all_values(outcomes)); };
      tell(presence_, Drain{{finish, {}}});
    }));
    for (std::size_t place = 0; const auto& [name, index] : indexes_) {
      tell(index.actor, Drain{{join.place(place++), {ErrorKind::unavailable, fmt::format("{} is down", name)}}});
    }
  }

 private:
  struct Index {
    void pass(CommitForPeer commit) const { tell(metastore, std::move(commit)); }
    void pass(Adopt adopt) const { tell(metastore, std::move(adopt)); }
    void pass(auto request) const { tell(actor, std::move(request)); }

    Metastore metastore;
    IndexSupervisor actor;
    std::optional<Error> failure;  ///< Set between generations.
    std::optional<Supervisor> supervisor;
  };

  [[nodiscard]] const Services& services() const { return config_.services; }

  void start_presence(Supervisor& generation) {
    const auto report = self_.callback([this](const Survey& survey) { follow(survey); });
    presence_ = generation.spawn("presence", spawn_presence, PresenceConfig{services(), report});
  }

  void follow(const Survey& survey) {
    if (draining_) {
      return;
    }
    for (const std::string& name : survey.indexes) {
      if (metastore::check_index_name(name)) {
        tell(open(name).actor, PeersSeen{survey.leases});
      }
    }
    settle({});
  }

  Index& open(const std::string& name) {
    Index& index = indexes_[name];
    if (!index.supervisor) {
      loading_.insert(name);
      index.supervisor.emplace(
          self_, Supervisor::Config{.log = services().log,
                                    .metrics = services().metrics,
                                    .index = name,
                                    .source = {},
                                    .start = [this, name](Supervisor& generation) { start_index(name, generation); },
                                    .on_failure = [this, name](const Error& cause) { fail_index(name, cause); }});
    }
    return index;
  }

  void start_index(const std::string& name, Supervisor& generation) {
    const Services& shared = services();
    shared.catalog.begin_replay(name);
    const Metastore metastore =
        generation.spawn("metastore", spawn_metastore,
                         MetastoreConfig{name, shared.storage, shared.catalog, shared.pools.io, shared.clock,
                                         shared.randomness, shared.metrics, shared.cluster});
    const auto on_loaded = std::bind_front(self_.callback([this](const std::string& loaded) { settle(loaded); }), name);
    Index& index = indexes_.at(name);
    index.failure.reset();
    index.metastore = metastore;
    index.actor = generation.spawn("supervisor", spawn_index_supervisor,
                                   IndexSupervisorConfig{shared, config_.spawn_source, metastore, name, on_loaded});
  }

  void fail_index(const std::string& name, const Error& cause) {
    const bool lasting = cause.kind == ErrorKind::damaged || cause.kind == ErrorKind::unsupported;
    const Error failure{lasting ? ErrorKind::damaged : ErrorKind::unavailable,
                        fmt::format("index [{}] is down: {}", name, cause.message)};
    indexes_.at(name).failure = failure;
    services().catalog.set_failure(name, failure);
    settle(name);
  }

  void settle(const std::string& name) {
    loading_.erase(name);
    if (loading_.empty()) {
      config_.loaded({});
    }
  }

  Self self_;
  RootSupervisorConfig config_;
  std::map<std::string, Index> indexes_;
  std::set<std::string> loading_;
  bool draining_ = false;
  Presence presence_;
  Supervisor node_actors_;
};

}  // namespace

RootSupervisor spawn_root_supervisor(caf::actor_system& system, RootSupervisorConfig config) {
  return spawn<RootSupervisor, RootSupervisorState>(system, "_node/root", std::move(config));
}

}  // namespace millrace::actors
