#include "cluster/pins.hpp"

#include <algorithm>

#include "base/join.hpp"
#include "cluster/pin_calls.hpp"
#include "search/targets.hpp"

namespace millrace::cluster {
namespace {

using metastore::IndexMetadata;
using metastore::IndexSnapshot;
using metastore::MetadataPointer;
using metastore::push_source_id;

/// After this, reading the holder's log is likely to be quicker.
constexpr std::chrono::seconds holder_patience{2};
constexpr int max_attempts = 5;

/// Whether none of a node's unpublished runs has documents of a shard that has been taken from it.
template <class Run>
bool are_own(const std::vector<Run>& runs, const Tokens& held, const IndexMetadata& metadata) {
  return std::ranges::all_of(runs, [&](const Run& run) {
    return metastore::is_published(run.deltas, metadata) ||
           std::ranges::all_of(run.deltas, [&](const auto& delta) { return held.contains(delta.partition); });
  });
}

}  // namespace

class Pins::Pinning : public std::enable_shared_from_this<Pinning> {
 public:
  struct Order {
    std::vector<search::Target> targets;
    search::Freshness freshness = search::Freshness::searchable;
    NodeIds avoided;
    Callback<Pinned> done;
    int attempt = 1;
  };

  Pinning(Pins& owner, Order order) : owner_(owner), order_(std::move(order)) {
    for (const search::Target& target : order_.targets) {
      if (!target.snapshot) {
        open_.push_back(target.name);
      }
    }
  }

  void start() {
    std::vector<std::string> doubted;
    std::ranges::copy_if(open_, std::back_inserter(doubted),
                         [this](const std::string& index) { return owner_.is_in_doubt(index, *view_); });
    const Join<> all(doubted.size(), then(&Pinning::ask_holders));
    for (std::size_t place = 0; const std::string& index : doubted) {
      auto read = [self = shared_from_this(), index, done = all.place(place++)](const auto& metadata) {
        if (metadata) {
          self->owner_.mark_read(index, *self->view_);
        }
        done(metadata || metadata.error().kind == ErrorKind::not_found ? Result<>() : fail(metadata.error()));
      };
      owner_.writes_.commit(index, metastore::Read{}, std::move(read));
    }
  }

 private:
  struct Holder {
    PinRuns request;
    SessionPointer session;
    std::optional<PinRuns::Reply> reply;
  };

  /// A shard that is read from storage.
  struct Log {
    std::string index;
    std::shared_ptr<IndexSnapshot> snapshot;
    metastore::PartitionId shard;
    Result<LogContents> contents = {};
    bool is_overtaken = false;
  };

  /// Takes a step once all of a `Join` has gone well.
  Join<>::Done then(void (Pinning::*step)()) {
    return [self = shared_from_this(), step](const std::vector<Result<>>& outcomes) {
      const Result<> outcome = all_values(outcomes);
      outcome ? std::invoke(step, self) : self->order_.done(fail(outcome.error()));
    };
  }

  void ask_holders() {
    const bool publishes = order_.freshness == search::Freshness::lasting;
    for (const std::string& index : open_) {
      const Result<MetadataPointer> metadata = owner_.catalog_.metadata(index);
      if (!metadata) {
        continue;
      }
      for (const auto& [id, shard] : (*metadata)->shards_of(push_source_id)) {
        if (view_->is_linked(shard.holder.node_id) && !order_.avoided.contains(shard.holder.node_id)) {
          holders_[shard.holder.node_id].request.revisions[index] = (*metadata)->revision;
        }
      }
    }
    const Join<> all(holders_.size(), then(&Pinning::catch_up));
    for (std::size_t place = 0; auto& [node_id, holder] : holders_) {
      holder.request.publishes = publishes;
      holder.session = owner_.cluster_.calls.open_session(node_id);
      auto take = [&reply = holder.reply, done = all.place(place++)](Result<PinRuns::Reply> outcome) {
        reply = outcome ? std::optional(std::move(*outcome)) : std::nullopt;
        done({});
      };
      owner_.cluster_.calls.call(*holder.session, holder.request, std::move(take),
                                 publishes ? std::nullopt : std::optional<Duration>(holder_patience));
    }
  }

  void catch_up() {
    std::vector<std::pair<std::string, MetadataPointer>> revisions;
    for (const auto& [node_id, holder] : holders_) {
      if (!holder.reply) {
        pinned_.silent.insert(node_id);
        continue;
      }
      for (const auto& [index, part] : *holder.reply) {
        if (part.newer) {
          revisions.emplace_back(index, part.newer);
        }
      }
    }
    const Join<> all(revisions.size(), then(&Pinning::take_snapshots));
    for (std::size_t place = 0; place < revisions.size(); ++place) {
      owner_.writes_.adopt(revisions[place].first, revisions[place].second, all.place(place));
    }
  }

  void take_snapshots() {
    search::pin_targets(owner_.catalog_, order_.targets, std::bind_front(&Pinning::widen, shared_from_this()));
  }

  void widen(Result<std::vector<search::Target>> local) {
    if (!local) {
      order_.done(fail(local.error()));
      return;
    }
    pinned_.targets = std::move(*local);
    for (search::Target& target : pinned_.targets) {
      if (std::ranges::binary_search(open_, target.name)) {
        target.snapshot = with_fresh_documents(target.snapshot);
      }
    }
    read_logs();
  }

  metastore::SnapshotPointer with_fresh_documents(const metastore::SnapshotPointer& local) {
    const IndexMetadata& metadata = *local->metadata;
    const auto whole = std::make_shared<IndexSnapshot>(*local);
    std::map<std::string, bool> vouchers;
    vouchers[view_->self] = !local->is_taking_over && are_own(local->runs, tokens_of(view_->self, metadata), metadata);
    if (!vouchers[view_->self]) {
      whole->runs.clear();
    }
    bool is_local = vouchers[view_->self];
    for (const auto& [id, shard] : metadata.shards_of(push_source_id)) {
      const auto [voucher, is_new] = vouchers.try_emplace(shard.holder.node_id);
      if (is_new) {
        voucher->second = view_->strangers.contains(voucher->first) || add_remote_runs(voucher->first, *whole);
      }
      if (!voucher->second) {
        logs_.push_back({local->name, whole, id});
        is_local = false;
      }
    }
    return is_local && whole->remote_runs.empty() ? local : whole;
  }

  /// False if the node has not vouched for just the shards that the snapshot says it holds.
  bool add_remote_runs(const std::string& node_id, IndexSnapshot& snapshot) const {
    const auto holder = holders_.find(node_id);
    if (holder == holders_.end() || !holder->second.reply || !holder->second.reply->contains(snapshot.name)) {
      return false;
    }
    const PinnedIndex& part = holder->second.reply->at(snapshot.name);
    const IndexMetadata& metadata = *snapshot.metadata;
    if (part.vouched != tokens_of(node_id, metadata) || !are_own(part.runs, part.vouched, metadata)) {
      return false;
    }
    const SessionPointer& session = holder->second.session;
    for (std::uint32_t number = 0; number < part.runs.size(); ++number) {
      if (const RunOutline& run = part.runs[number]; !metastore::is_published(run.deltas, metadata)) {
        snapshot.remote_runs.push_back(
            {node_id, session->number(), number, run.time_bounds, run.document_count, run.size, session});
      }
    }
    return true;
  }

  void read_logs() {
    const Join<> all(logs_.size(), then(&Pinning::finish));
    for (std::size_t place = 0; Log& log : logs_) {
      auto check = [&writes = owner_.writes_, &log, done = all.place(place++)](Result<LogContents> contents) {
        log.contents = std::move(contents);
        writes.commit(log.index, metastore::Read{}, [&log, done](const Result<MetadataPointer>& later) {
          done(later.transform(
              [&](const MetadataPointer& metadata) { log.is_overtaken = is_overtaken(log, *metadata); }));
        });
      };
      owner_.logs_.read(log.index, *log.snapshot->metadata, log.shard, std::move(check));
    }
  }

  /// Whether segments that were not read may have been published, and so deleted before they could be listed.
  static bool is_overtaken(const Log& log, const IndexMetadata& later) {
    const metastore::Shard* shard = later.find_shard(push_source_id, log.shard);
    const std::uint64_t start = log.snapshot->metadata->position_of(push_source_id, log.shard).offset;
    return shard == nullptr || shard->checkpoint.offset > (log.contents ? log.contents->end : start);
  }

  void finish() {
    for (const Log& log : logs_) {
      if (log.is_overtaken && order_.attempt++ < max_attempts) {
        order_.avoided.merge(pinned_.silent);
        std::make_shared<Pinning>(owner_, std::move(order_))->start();
        return;
      }
      if (log.is_overtaken || !log.contents) {
        order_.done(fail(ErrorKind::unavailable, "cannot read the fresh documents of [{}] that another node took: {}",
                         log.index, log.is_overtaken ? "they keep being published" : log.contents.error().message));
        return;
      }
      std::ranges::copy(log.contents->runs, std::back_inserter(log.snapshot->runs));
    }
    pinned_.silent.merge(order_.avoided);
    order_.done(std::move(pinned_));
  }

  Pins& owner_;
  Order order_;
  ViewPointer view_ = owner_.cluster_.view();
  std::vector<std::string> open_;  ///< The targets that came without a snapshot.
  std::map<std::string, Holder> holders_;
  std::vector<Log> logs_;
  Pinned pinned_;
};

Pins::Pins(Cluster& cluster, LocalWrites& writes, metastore::Catalog& catalog, LogReader::Config logs)
    : cluster_(cluster), writes_(writes), catalog_(catalog), logs_(std::move(logs)) {
  serve_pins(cluster.calls, cluster.view()->self, writes, catalog);
  sweep_logs();
}

void Pins::pin(std::vector<search::Target> targets, search::Freshness freshness, NodeIds avoided,
               Callback<Pinned> done) {
  std::make_shared<Pinning>(*this, Pinning::Order{std::move(targets), freshness, std::move(avoided), std::move(done)})
      ->start();
}

bool Pins::is_in_doubt(const std::string& index, const View& view) const {
  const std::scoped_lock lock(mutex_);
  const auto found = read_at_.find(index);
  return !view.is_whole() || found == read_at_.end() || found->second != view.link_changes;
}

void Pins::mark_read(const std::string& index, const View& view) {
  // A node that is out of reach may write after this reading, and then drop out of the view.
  if (view.is_whole()) {
    const std::scoped_lock lock(mutex_);
    read_at_[index] = view.link_changes;
  }
}

void Pins::sweep_logs() {
  logs_.forget_unused();
  cluster_.after_tick([this] { sweep_logs(); });
}

}  // namespace millrace::cluster
