#include "actors/indexing/index_supervisor.hpp"

#include <map>
#include <optional>
#include <variant>

#include "actors/indexing/janitor.hpp"
#include "actors/indexing/pipeline.hpp"
#include "actors/indexing/purger.hpp"
#include "actors/runtime/spawn.hpp"
#include "base/join.hpp"
#include "cluster/cluster.hpp"
#include "ingest/shard_log.hpp"

namespace millrace::actors {
namespace {

using metastore::MetadataPointer;

class IndexSupervisorState {
 public:
  IndexSupervisorState(Self self, IndexSupervisorConfig config) : self_(self), config_(std::move(config)) {
    tell(config_.metastore, Subscribe{self_.callback([this](const MetadataPointer& metadata) { adopt(metadata); })});
    if (services().cluster != nullptr) {
      watch_ = services().cluster->watch(self_.signal([this] { follow(services().cluster->view()); }));
      view_ = services().cluster->view();
    }
  }

  void handle(Append append) { submit(std::move(append)); }
  void handle(Sync sync) { submit(std::move(sync)); }

  void handle(Administer request) {
    self_.ask(config_.metastore, Commit{{std::move(request.operation)}},
              [this, done = request.done](const Result<MetadataPointer>& committed) {
                committed ? seal_retired(*committed, done) : done(committed);
              });
    request.done.set_fallback({ErrorKind::unknown_outcome, "the metastore stopped while it had the change"});
  }

  void handle(PeersSeen peers) {
    if (std::exchange(polling_, true)) {
      return;
    }
    self_.ask(config_.metastore, Commit{{metastore::Read{}}}, [this, peers](const Result<MetadataPointer>& read) {
      polling_ = false;
      if (!read) {
        services().log.warning("index not refreshed", {{"index", config_.index}, {"reason", read.error().message}});
      } else if (const PushSource source = push_source(); source && is_home()) {
        tell(source, peers);
      }
    });
  }

  void handle(const Drain& drain) {
    draining_ = true;
    waiting_.clear();
    const Join<> join(pipelines_.size(), [done = drain.done](const auto& outcomes) { done(all_values(outcomes)); });
    for (std::size_t place = 0; const auto& [source_id, pipeline] : pipelines_) {
      pipeline.drain(
          {join.place(place++), {ErrorKind::unavailable, fmt::format("{}/{} is down", config_.index, source_id)}});
    }
  }

 private:
  using PushRequest = std::variant<Append, Sync>;

  [[nodiscard]] const Services& services() const { return config_.services; }

  [[nodiscard]] PushSource push_source() const {
    const auto found = pipelines_.find(metastore::push_source_id);
    return found == pipelines_.end() || handover_ ? PushSource() : found->second.push_source();
  }

  [[nodiscard]] bool is_home() const { return !view_ || view_->is_home_of(config_.index); }

  /// A node that does not index keeps its push pipeline, which is idle once it has replayed what it once took.
  [[nodiscard]] bool runs_here(const std::string& source_id) const {
    const metastore::Source* source = metadata_->find_source(source_id);
    if (source == nullptr) {
      return is_home();
    }
    return !view_ || source_id == metastore::push_source_id ||
           view_->reads(view_->own(), config_.index, source_id, source->type);
  }

  void follow(cluster::ViewPointer view) {
    const cluster::ViewPointer before = std::exchange(view_, std::move(view));
    if (!metadata_) {
      return;
    }
    if (metadata_->exists() && is_home() && !before->is_home_of(config_.index)) {
      const std::string last_home = before->indexer_of(config_.index).value_or("");
      services().log.info("index moved here", {{"index", config_.index}, {"from", last_home}});
    }
    adopt(MetadataPointer(metadata_));
  }

  void adopt(const MetadataPointer& metadata) {
    const MetadataPointer previous = std::exchange(metadata_, metadata);
    if (previous) {
      keep_house();
    } else {
      // Housekeeping and compaction can wait until all indexes are loaded and the first requests are answered.
      self_.after(std::chrono::seconds(1), [this] { adopt(MetadataPointer(metadata_)); });
      config_.on_loaded();
    }
    if (!previous || previous->incarnation != metadata->incarnation) {
      handover_.reset();
      pipelines_.clear();
    }
    std::erase_if(pipelines_, [&](const auto& entry) {
      return entry.first != metastore::push_source_id && !(entry.second.suits(*metadata) && runs_here(entry.first));
    });
    if (const auto push = pipelines_.find(metastore::push_source_id);
        push != pipelines_.end() && !push->second.suits(*metadata)) {
      hand_over(push->second);
    }
    for (auto& [source_id, pipeline] : pipelines_) {
      pipeline.update(metadata);
    }
    if (metadata->exists() && !draining_) {
      if (previous) {
        start_pipeline(std::string(metastore::compacted_source_id));
      }
      start_pipelines();
    }
    dispatch();
  }

  /// Lets the push pipeline finish the writes that it has before it is replaced, so that none of them fails.
  void hand_over(const Pipeline& pipeline) {
    if (handover_ || draining_) {
      return;
    }
    handover_ = metadata_->revision;
    const auto replace = self_.callback([this, revision = metadata_->revision](const Result<>& /*drained*/) {
      if (handover_ == revision && !draining_) {
        handover_.reset();
        pipelines_.erase(std::string(metastore::push_source_id));
        start_pipelines();
        dispatch();
      }
    });
    pipeline.drain({replace, {}});
  }

  void keep_house() {
    if (!is_home()) {
      housekeeping_.reset();
    } else if (!housekeeping_) {
      start_janitor();
    } else {
      tell(janitor_, MetadataChanged{metadata_});
      tell(purger_, MetadataChanged{metadata_});
    }
  }

  void start_janitor() {
    const auto start = [this](Supervisor& generation) {
      const JanitorConfig config{services(), config_.metastore, config_.index, metadata_};
      janitor_ = generation.spawn("janitor", spawn_janitor, config);
      purger_ = generation.spawn("purger", spawn_purger, config);
    };
    housekeeping_.emplace(self_, Supervisor::Config{services().log, services().metrics, config_.index, {}, start});
  }

  void start_pipelines() {
    for (const auto& [source_id, source] : metadata_->sources) {
      if (source.enabled) {
        start_pipeline(source_id);
      }
    }
  }

  void start_pipeline(const std::string& source_id) {
    if (!runs_here(source_id)) {
      return;
    }
    pipelines_.try_emplace(source_id, self_,
                           Pipeline::Config{services(), config_.spawn_source, config_.metastore, config_.index,
                                            source_id, metadata_, [this] { dispatch(); }});
  }

  void submit(PushRequest request) {
    const std::uint64_t ticket = next_ticket_++;
    waiting_.emplace(ticket, std::move(request));
    dispatch();
    if (waiting_.contains(ticket)) {
      // A request that is dropped fails as `unavailable`.
      self_.after(services().config.patience, [this, ticket] { waiting_.erase(ticket); });
    }
  }

  void dispatch() {
    if (const PushSource source = push_source()) {
      for (auto& [ticket, request] : std::exchange(waiting_, {})) {
        std::visit([&](auto& message) { tell(source, std::move(message)); }, request);
      }
    } else if (metadata_ && !metadata_->exists() && !waiting_.empty() && !creating_) {
      create_for_writes();
    }
  }

  void create_for_writes() {
    std::erase_if(waiting_, [&](const auto& entry) {
      const Sync* sync = std::get_if<Sync>(&entry.second);
      if (sync != nullptr) {
        sync->done(fail(ErrorKind::not_found, "no such index [{}]", config_.index));
      }
      return sync != nullptr;
    });
    creating_ = !waiting_.empty();
    if (!creating_) {
      return;
    }
    const metastore::CreateIndex create{services().randomness.unique_id(), {}, metastore::CreateIndex::IfExists::keep};
    self_.ask(config_.metastore, Commit{{create}}, [this](const Result<MetadataPointer>& created) {
      creating_ = false;
      if (!created) {
        services().log.warning("index not created", {{"index", config_.index}, {"reason", created.error().message}});
        waiting_.clear();
      }
      dispatch();
    });
  }

  void seal_retired(const MetadataPointer& metadata, const Completion<MetadataPointer>& done) {
    self_.offload(
        services().pools.io,
        [&services = services(), index = config_.index, metadata] {
          return ingest::seal_retired_shards(services.storage, index, *metadata, services.clock.now());
        },
        [metadata, done](const Result<>& sealed) {
          done(sealed ? Result<MetadataPointer>(metadata)
                      : fail(ErrorKind::unknown_outcome,
                             "the change is stored, but other nodes may not heed it yet: {}", sealed.error().message));
        });
  }

  Self self_;
  IndexSupervisorConfig config_;
  MetadataPointer metadata_;   ///< Null until it is loaded.
  cluster::ViewPointer view_;  ///< Null on a node that is alone.
  std::shared_ptr<const void> watch_;
  Janitor janitor_;
  Purger purger_;
  std::optional<Supervisor> housekeeping_;
  std::map<std::string, Pipeline, std::less<>> pipelines_;
  std::optional<std::uint64_t> handover_;  ///< The revision for which the push pipeline is being replaced.

  std::map<std::uint64_t, PushRequest> waiting_;
  std::uint64_t next_ticket_ = 0;
  bool creating_ = false;
  bool polling_ = false;
  bool draining_ = false;
};

}  // namespace

IndexSupervisor spawn_index_supervisor(caf::actor_system& system, std::string path, IndexSupervisorConfig config) {
  return spawn<IndexSupervisor, IndexSupervisorState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
