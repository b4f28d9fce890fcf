#include "actors/search/scatter_gather.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <stop_token>
#include <utility>
#include <vector>

#include "actors/runtime/gather.hpp"
#include "actors/runtime/spawn.hpp"
#include "actors/search/index_worker.hpp"
#include "search/merge.hpp"
#include "search/targets.hpp"

namespace millrace::actors {
namespace {

using search::IndexFindings;

/// Nobody waits for the result any more.
struct Abandon {};

using ScatterGatherActor = Protocol<Abandon>;

/// In a search for the latest hits the newest index starts first, and may leave the others nothing to do.
std::vector<std::size_t> starting_order(const search::Search& search, search::TimeCutoff::Mark& mark) {
  auto places = std::views::iota(0UZ, search.targets.size()) | std::ranges::to<std::vector>();
  if (places.size() > 1) {
    const search::TimeCutoff cutoff(*search.spec, mark);
    const auto rank_of = [&](const search::Target& target) { return cutoff.best_rank(*target.snapshot); };
    const auto ranks = search.targets | std::views::transform(rank_of) | std::ranges::to<std::vector>();
    std::ranges::stable_sort(places, {}, [&](std::size_t place) { return ranks[place]; });
  }
  return places;
}

class ScatterGather {
 public:
  ScatterGather(Self self, ScatterGatherConfig config)
      : self_(self),
        config_(std::move(config)),
        share_(std::make_shared<search::Permits::Share>(config_.deadline, config_.search.holding)),
        on_abandoned_(config_.search.abandoned,
                      [actor = self.handle<ScatterGatherActor>()] { tell(actor, Abandon{}); }) {
    if (config_.deadline != search::Deadline::max()) {
      at_deadline(self_, config_.deadline, [this] { time_out(); });
    }
    search::pin_targets(*config_.catalog, config_.search.targets,
                        self_.callback([this](Result<std::vector<search::Target>> targets) {
                          targets ? scatter(std::move(*targets)) : finish(fail(targets.error()));
                        }));
  }

  ~ScatterGather() { stop_leaves(); }

  void handle(Abandon /*message*/) { finish(fail(ErrorKind::cancelled, "the client has gone")); }

 private:
  void scatter(std::vector<search::Target> targets) {
    config_.search.targets = std::move(targets);
    const search::Search& search = config_.search;
    const std::size_t count = search.targets.size();
    config_.on_scatter(search.targets);
    const search::LeafTerms terms{share_, stop_.get_token(), search.allow_partial_results, reads_, search.spread};
    const Gather<IndexFindings> gather(self_, count, [this](auto findings) { finish(std::move(findings)); });
    workers_.reserve(count);
    for (const std::size_t place : starting_order(search, *terms.mark)) {
      const search::Target& target = search.targets[place];
      workers_.push_back(spawn_index_worker(
          self_.system(), {config_.resources, terms, target.snapshot, target.spec ? target.spec : search.spec,
                           search.position_is_untyped, gather.reply_slot(place)}));
    }
  }

  void time_out() {
    if (workers_.empty()) {
      finish(std::vector(config_.search.targets.size(), IndexFindings{{}, {}, {}, false}));
      return;
    }
    // A worker must hear of this before it hears that its leaves were stopped, which it would take for a failure.
    for (const IndexWorker& worker : workers_) {
      tell(worker, ReplyNow{});
    }
    stop_leaves();
  }

  void finish(Result<std::vector<IndexFindings>> findings) {
    if (findings) {
      search::merge_and_fetch(std::move(config_.search), std::move(*findings), config_.resources->pool, reads_,
                              std::move(config_.done));
    } else {
      config_.done(fail(std::move(findings.error())));
    }
    self_.quit();
  }

  void stop_leaves() {
    stop_.request_stop();
    permits_->withdraw(share_);
  }

  Self self_;
  ScatterGatherConfig config_;
  std::shared_ptr<search::Permits> permits_ = config_.resources->permits;
  search::Permits::SharePointer share_;
  std::stop_source stop_;
  search::ReadMeter reads_;
  std::vector<IndexWorker> workers_;
  std::stop_callback<std::function<void()>> on_abandoned_;
};

}  // namespace

void spawn_scatter_gather(caf::actor_system& system, ScatterGatherConfig config) {
  spawn<ScatterGatherActor, ScatterGather>(system, "search", std::move(config));
}

}  // namespace millrace::actors
