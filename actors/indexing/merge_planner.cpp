#include "actors/indexing/merge_planner.hpp"

#include "actors/runtime/spawn.hpp"
#include "cluster/cluster.hpp"
#include "indexing/merge_policy.hpp"

namespace millrace::actors {
namespace {

using indexing::Traffic;
using metastore::MetadataPointer;

/// How long after a failure it tries again, and how often the compactor looks for splits that have aged.
constexpr std::chrono::minutes review_interval{1};

constexpr Metric merges{"millrace_merges_total", "Merges that have ended, by their outcome."};
constexpr Metric merge_seconds{"millrace_merge_seconds_total", "Time from the planning of merges to their ends."};

class MergePlannerState {
 public:
  MergePlannerState(Self self, MergePlannerConfig config)
      : self_(self),
        context_(std::move(config.context)),
        executor_(std::move(config.executor)),
        config_(context_.config()),
        metadata_(context_.metadata) {
    note_traffic();
    is_compactor() ? review() : plan();
  }

  void handle(MetadataChanged changed) {
    adopt(std::move(changed.metadata));
    if (!is_compactor()) {
      plan();
    }
  }

  void handle(Settle /*settle*/) {
    catch_up();
    traffic_ = Traffic::quiet;
    plan();
  }

 private:
  [[nodiscard]] bool is_compactor() const { return context_.source_id == metastore::compacted_source_id; }

  void review() {
    plan();
    self_.after(review_interval, [this] { review(); });
  }

  void adopt(MetadataPointer metadata) {
    if (metadata->revision > metadata_->revision) {
      metadata_ = std::move(metadata);
      note_traffic();
    }
  }

  void note_traffic() {
    for (const auto& [node_id, arrival] : indexing::last_arrivals(*metadata_, context_.source_id)) {
      Time& last = arrivals_.try_emplace(node_id, Time::min()).first->second;
      if (arrival <= last) {
        continue;
      }
      last = arrival;
      const bool is_own = node_id == context_.services.node_id;
      traffic_ = is_own ? Traffic::busy : traffic_;
      self_.after(is_own ? config_.quiet_period : indexing::bequest_delay(config_), [this, is_own, &last, seen = last] {
        if (last == seen) {
          traffic_ = is_own ? Traffic::quiet : traffic_;
          plan();
        }
      });
    }
  }

  void plan() {
    if (merging_) {
      return;
    }
    indexing::MergeScope scope{*metadata_, config_, context_.services.clock.now(), set_aside_};
    if (context_.services.cluster != nullptr) {
      const cluster::ViewPointer view = context_.services.cluster->view();
      scope.is_present = [view](const std::string& node_id) {
        return view->find(node_id) != nullptr || view->strangers.contains(node_id);
      };
      scope.heir_of = [view, heir = view->indexer_of(context_.location.index, context_.source_id)](const auto& maker) {
        return view->strangers.contains(maker) ? maker : heir.value_or(maker);
      };
    }
    const std::vector<metastore::SplitMetadata> parents =
        is_compactor() ? indexing::plan_compaction(scope)
                       : indexing::plan_merge(scope, context_.source_id, context_.services.node_id, traffic_);
    if (parents.empty()) {
      return;
    }
    merging_ = true;
    const Time start = context_.services.clock.now();
    self_.ask(executor_, MergeSplits{parents}, [this, parents, start](const Result<>& merged) {
      count_merge(merged, context_.services.clock.now() - start);
      if (merged || merged.error().kind == ErrorKind::conflict) {
        resume_planning();
      } else {
        recover(parents, merged.error());
      }
    });
  }

  void count_merge(const Result<>& merged, Duration time) const {
    Metrics::Labels labels = context_.labels();
    context_.services.metrics.count(merge_seconds, labels, std::chrono::duration<double>(time).count());
    labels["outcome"] = merged ? "published" : merged.error().kind == ErrorKind::conflict ? "overtaken" : "failed";
    context_.services.metrics.count(merges, labels);
  }

  void recover(const std::vector<metastore::SplitMetadata>& parents, const Error& cause) {
    if (cause.kind != ErrorKind::cancelled) {
      context_.services.log.warning(
          "merge failed",
          {{"index", context_.location.index}, {"source", context_.source_id}, {"reason", cause.message}});
    }
    for (const metastore::SplitMetadata& parent : parents) {
      if (cause.kind == ErrorKind::damaged && cause.message.contains(parent.id)) {
        set_aside_.insert(parent.id);
      }
    }
    self_.after(review_interval, [this] { resume_planning(); });
  }

  void resume_planning() {
    catch_up();
    merging_ = false;
    plan();
  }

  /// News of a merge or a flush may overtake the revision that shows it.
  void catch_up() {
    const Result<MetadataPointer> latest = context_.services.catalog.metadata(context_.location.index);
    if (latest && (*latest)->incarnation == context_.location.incarnation) {
      adopt(*latest);
    }
  }

  Self self_;
  PipelineContext context_;
  MergeExecutor executor_;
  config::IndexingConfig config_;
  MetadataPointer metadata_;
  Traffic traffic_ = Traffic::quiet;
  indexing::Arrivals arrivals_;
  bool merging_ = false;
  std::set<std::string> set_aside_;  ///< Damaged splits, which would fail every merge.
};

}  // namespace

MergePlanner spawn_merge_planner(caf::actor_system& system, std::string path, MergePlannerConfig config) {
  return spawn<MergePlanner, MergePlannerState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
