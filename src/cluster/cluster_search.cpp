#include "cluster/cluster_search.hpp"

#include <algorithm>
#include <mutex>

#include "cluster/part_calls.hpp"
#include "cluster/shares.hpp"

namespace millrace::cluster {
namespace {

constexpr int attempts_with_peers = 2;

constexpr Metric retried_searches{"millrace_retried_searches_total", "Searches run again because another node failed."};

/// No node is sent less of an index than this share of the least that is spread.
constexpr std::uint64_t parts_of_least_spread = 20;

/// The splits that may hold a match. The keys point into the search's snapshots.
std::vector<Load> loads_of(const search::Search& search) {
  std::vector<Load> loads;
  for (const search::Target& target : search.targets) {
    for (const metastore::PublishedSplit& split : *target.snapshot->splits) {
      if (search::may_hold_match(split, target.spec ? *target.spec : *search.spec)) {
        loads.push_back({split.id, split.document_count});
      }
    }
  }
  return loads;
}

/// The searchers of one attempt, and which of them have failed.
class Searchers final : public search::Spread, public std::enable_shared_from_this<Searchers> {
 public:
  /// Calls cost a search of fewer than `spread_documents` more than they spread, so a searcher keeps all of that.
  Searchers(Cluster& cluster, NodeIds avoided, std::span<const Load> loads, std::uint64_t spread_documents)
      : calls_(cluster.calls),
        view_(cluster.view()),
        avoided_(std::move(avoided)),
        least_part_documents_(view_->own().searches ? spread_documents / parts_of_least_spread : 0) {
    if (total_size(loads) >= spread_documents || !view_->own().searches) {
      searchers_ = share_out(*view_, loads, avoided_);
    }
  }

  [[nodiscard]] std::optional<std::string> searcher_of(const metastore::PublishedSplit& split) const override {
    if (!searchers_) {
      return std::nullopt;
    }
    const auto found = searchers_->find(split.id);
    const auto searcher = found != searchers_->end() ? found->second : view_->searcher_of(split.id, avoided_);
    return searcher == view_->self ? std::nullopt : searcher;
  }

  [[nodiscard]] std::uint64_t least_part_documents() const override { return least_part_documents_; }

  std::shared_ptr<search::Part> open_part(const std::string& node_id) override {
    return open_remote_part(calls_, node_id, [self = shared_from_this(), node_id] {
      const std::scoped_lock lock(self->mutex_);
      self->failed_.insert(node_id);
    });
  }

  /// Whom the next attempt is to avoid. Nothing if no node has failed.
  [[nodiscard]] std::optional<NodeIds> after_faults() const {
    const std::scoped_lock lock(mutex_);
    NodeIds avoided = failed_;
    avoided.insert(avoided_.begin(), avoided_.end());
    return failed_.empty() ? std::nullopt : std::optional(avoided);
  }

 private:
  Calls& calls_;
  const ViewPointer view_;
  const NodeIds avoided_;
  const std::uint64_t least_part_documents_;
  std::optional<Shares> searchers_;  ///< Nothing if the search is not spread.
  mutable std::mutex mutex_;
  NodeIds failed_;
};

}  // namespace

class ClusterSearch::Attempt : public std::enable_shared_from_this<Attempt> {
 public:
  Attempt(ClusterSearch& owner, search::Search search, Callback<search::SearchResult> done)
      : owner_(owner), search_(std::move(search)), done_(std::move(done)) {}

  void start(NodeIds avoided) {
    if (++number_ > attempts_with_peers) {
      std::ranges::copy(owner_.cluster_.view()->linked_peers(), std::inserter(avoided, avoided.end()));
    }
    owner_.pins_.pin(search_.targets, search_.freshness, std::move(avoided),
                     std::bind_front(&Attempt::scatter, shared_from_this()));
  }

 private:
  void scatter(Result<Pinned> pinned) {
    if (!pinned) {
      owner_.pool_.post([done = std::move(done_), cause = std::move(pinned.error())] { done(fail(cause)); });
      return;
    }
    search::Search search = search_;
    search.targets = std::move(pinned->targets);
    const auto searchers = std::make_shared<Searchers>(owner_.cluster_, std::move(pinned->silent), loads_of(search),
                                                       owner_.spread_documents_);
    search.spread = searchers;
    if (search.timeout) {
      search.timeout = std::max(Duration::zero(), *search.timeout - (owner_.clock_.now() - started_));
    }
    owner_.local_.search(
        std::move(search), [self = shared_from_this(), searchers](Result<search::SearchResult> result) {
          const std::optional<NodeIds> avoided = result ? std::nullopt : searchers->after_faults();
          if (avoided && self->number_ <= attempts_with_peers) {
            self->owner_.metrics_.count(retried_searches, {});
            self->start(*avoided);
            return;
          }
          if (avoided) {
            result.error().kind =
                ErrorKind::unavailable;  // The snapshots were given, with the runs of a node that has gone.
          }
          self->done_(std::move(result));
        });
  }

  ClusterSearch& owner_;
  search::Search search_;
  Callback<search::SearchResult> done_;
  Time started_ = owner_.clock_.now();
  int number_ = 0;
};

ClusterSearch::ClusterSearch(Cluster& cluster, Pins& pins, search::SearchService& local,
                             search::LeafResources& resources, const Clock& clock, Metrics& metrics,
                             std::uint64_t spread_documents)
    : cluster_(cluster),
      pins_(pins),
      local_(local),
      pool_(resources.pool),
      clock_(clock),
      metrics_(metrics),
      spread_documents_(spread_documents) {
  serve_parts(cluster.calls, resources, metrics);
}

void ClusterSearch::search(search::Search search, Callback<search::SearchResult> done) {
  std::make_shared<Attempt>(*this, std::move(search), std::move(done))->start({});
}

void ClusterSearch::open(const metastore::PublishedSplit& split,
                         Callback<std::shared_ptr<const splitindex::Split>> done) {
  local_.open(split, std::move(done));
}

std::map<std::string, std::uint64_t> ClusterSearch::search_counts() const {
  return local_.search_counts();
}

}  // namespace millrace::cluster
