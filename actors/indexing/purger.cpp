#include "actors/indexing/purger.hpp"

#include "actors/runtime/spawn.hpp"
#include "indexing/purge.hpp"

namespace millrace::actors {
namespace {

using indexing::PurgeStep;
using metastore::MetadataPointer;

constexpr std::chrono::minutes retry_interval{1};

class PurgerState {
 public:
  PurgerState(Self self, JanitorConfig config) : self_(self), config_(std::move(config)) { advance(); }
  PurgerState(const PurgerState&) = delete;
  PurgerState& operator=(const PurgerState&) = delete;
  ~PurgerState() { stop_.request_stop(); }

  void handle(MetadataChanged changed) {
    adopt(std::move(changed.metadata));
    advance();
  }

 private:
  void adopt(MetadataPointer metadata) {
    if (metadata->revision > config_.metadata->revision) {
      config_.metadata = std::move(metadata);
    }
  }

  void advance() {
    const metastore::SplitMetadata* split = context_ ? nullptr : indexing::next_to_purge(*config_.metadata, set_aside_);
    if (split == nullptr) {
      return;
    }
    split_id_ = split->id;
    context_.emplace(config_.services, config_.metastore,
                     metastore::IndexLocation{config_.index, config_.metadata->incarnation}, "", config_.metadata,
                     metastore::Holder{}, stop_.get_token());
    self_.offload(
        config_.services.pools.merge,
        [factory = context_->split_factory(), index = config_.metadata, split] {
          return purge(factory, *index, *split);
        },
        [this](const Result<PurgeStep>& step) { step ? record(*step) : give_up(step.error()); });
  }

  void record(const PurgeStep& step) {
    commit(step.record, [this, package = step.rewritten] { package ? replace(*package) : finish(); });
  }

  void replace(const indexing::Package& package) {
    commit(metastore::StageSplits{{package.files.front().metadata}}, [this, package] {
      const metastore::PublishMerge publish{package.files.front().metadata.id, package.parents};
      self_.offload(
          config_.services.pools.io, [factory = context_->split_factory(), package] { return factory.upload(package); },
          [this, publish](const Result<>& uploaded) {
            uploaded ? commit(publish, [this] { finish(); }) : give_up(uploaded.error());
          });
    });
  }

  void commit(metastore::Operation operation, std::function<void()> next) {
    self_.ask(config_.metastore, context_->commit(std::move(operation)),
              [this, next = std::move(next)](const Result<MetadataPointer>& committed) {
                if (committed) {
                  adopt(*committed);
                }
                committed ? next() : give_up(committed.error());
              });
  }

  void finish() {
    context_.reset();
    advance();
  }

  /// A conflict means that a merge or another node has replaced the split.
  void give_up(const Error& cause) {
    if (cause.kind != ErrorKind::conflict && cause.kind != ErrorKind::cancelled) {
      config_.services.log.warning("purge failed", {{"index", config_.index}, {"reason", cause.message}});
    }
    set_aside_.insert(split_id_);
    self_.after(retry_interval, [this, id = split_id_] {
      set_aside_.erase(id);
      advance();
    });
    finish();
  }

  Self self_;
  JanitorConfig config_;
  std::stop_source stop_;
  std::optional<PipelineContext> context_;  ///< Set while a split is being purged,
  std::string split_id_;                    ///< which is this one.
  std::set<std::string> set_aside_;
};

}  // namespace

Purger spawn_purger(caf::actor_system& system, std::string path, JanitorConfig config) {
  return spawn<Purger, PurgerState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
