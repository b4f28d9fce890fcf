#include "actors/metastore/metastore.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "actors/runtime/spawn.hpp"
#include "cluster/metadata_calls.hpp"
#include "metastore/index_file.hpp"

namespace millrace::actors {
namespace {

using metastore::MetadataPointer;
using Verdicts = std::vector<Result<>>;

constexpr Metric published_splits{"millrace_published_splits", "Published splits of an index."};
constexpr Metric published_documents{"millrace_published_documents", "Documents in an index's published splits."};
constexpr Metric published_bytes{"millrace_published_bytes", "Size of an index's published splits."};

class MetastoreState {
 public:
  MetastoreState(Self self, MetastoreConfig config)
      : self_(self),
        config_(std::move(config)),
        file_(
            std::make_shared<metastore::IndexFile>(config_.index, config_.storage, config_.clock, config_.randomness)) {
    self_.offload(
        config_.io, [file = file_] { return file->load(); }, self_.or_quit([this] {
          show(file_->metadata());
          write_next();
        }));
  }

  void handle(Commit commit, const Promise<MetadataPointer>& promise) {
    enqueue({std::move(commit.change)}, [this, promise](const Result<Verdicts>& verdicts) {
      promise.deliver(
          verdicts.and_then([](const Verdicts& all) { return all.front(); }).transform([this] { return shown_; }));
    });
  }

  void handle(CommitForPeer commit) {
    commit.done.set_fallback({ErrorKind::unknown_outcome, "the metastore stopped while it had the change"});
    next_.has_peers = true;
    enqueue(std::move(commit.changes), [this, done = commit.done](const Result<Verdicts>& verdicts) {
      done(verdicts.transform([this](const Verdicts& all) { return cluster::Committed{all, shown_->revision}; }));
    });
  }

  void handle(const Adopt& adopt) {
    show(adopt.metadata);
    adopt.done({});
  }

  void handle(Subscribe subscription) {
    listener_ = std::move(subscription.listener);
    if (shown_) {
      listener_(shown_);
    }
  }

 private:
  /// Changes that share a write.
  struct Batch {
    void answer(const Result<Verdicts>& verdicts) const {
      for (std::size_t first = 0; const auto& [count, done] : requests) {
        done(verdicts.transform([&, count = count](const Verdicts& all) {
          return Verdicts(all.begin() + first, all.begin() + first + count);
        }));
        first += count;
      }
    }

    std::vector<metastore::Change> changes;
    std::vector<std::pair<std::size_t, Callback<Verdicts>>> requests;  ///< Each with the number of its changes.
    bool has_peers = false;  ///< If so, it is written here, lest nodes that disagree pass it round.
  };

  void enqueue(std::vector<metastore::Change> changes, Callback<Verdicts> done) {
    next_.requests.emplace_back(changes.size(), std::move(done));
    std::ranges::move(changes, std::back_inserter(next_.changes));
    if (!busy_) {
      write_next();
    }
  }

  void write_next() {
    busy_ = !next_.changes.empty();
    if (!busy_) {
      return;
    }
    writing_ = std::exchange(next_, {});
    const std::optional<std::string> home = other_home();
    home ? pass_to(*home) : write_here();
  }

  [[nodiscard]] bool only_reads() const {
    return std::ranges::all_of(writing_.changes, [](const metastore::Change& change) {
      return std::holds_alternative<metastore::Read>(change.operation);
    });
  }

  [[nodiscard]] std::optional<std::string> other_home() const {
    if (config_.cluster == nullptr || writing_.has_peers || only_reads()) {
      return std::nullopt;
    }
    const cluster::ViewPointer view = config_.cluster->view();
    return view->is_home_of(config_.index) ? std::nullopt : view->indexer_of(config_.index);
  }

  void write_here() {
    self_.offload(
        config_.io, [file = file_, changes = writing_.changes] { return file->commit(changes); },
        [this](const Result<Verdicts>& verdicts) {
          const std::uint64_t known = shown_->revision;
          show(file_->metadata());
          if (config_.cluster == nullptr || shown_->revision == known || only_reads()) {
            finish(verdicts);
            return;
          }
          cluster::announce(*config_.cluster, config_.index, shown_,
                            self_.signal([verdicts, batch = std::exchange(writing_, {})] { batch.answer(verdicts); }));
          write_next();
        });
  }

  void pass_to(const std::string& home) {
    cluster::commit_at(config_.cluster->calls, home, config_.index, writing_.changes,
                       self_.callback([this](const Result<cluster::Committed>& committed) {
                         if (committed) {
                           catch_up(*committed);
                         } else if (committed.error().kind == ErrorKind::unavailable) {
                           write_here();
                         } else {
                           finish(fail(committed.error()));
                         }
                       }));
  }

  /// The home has announced the revision, so it is nearly always here by now.
  void catch_up(const cluster::Committed& committed) {
    if (shown_->revision >= committed.revision) {
      finish(committed.verdicts);
      return;
    }
    self_.offload(
        config_.io, [file = file_] { return file->load(); }, self_.or_quit([this, committed] {
          show(file_->metadata());
          finish(committed.verdicts);
        }));
  }

  void finish(const Result<Verdicts>& verdicts) {
    std::exchange(writing_, {}).answer(verdicts);
    write_next();
  }

  void show(const MetadataPointer& metadata) {
    if (shown_ && metadata->revision <= shown_->revision) {
      return;
    }
    shown_ = metadata;
    config_.catalog.set_metadata(config_.index, shown_);
    const metastore::PublishedTotals totals = shown_->published_totals();
    const Metrics::Labels labels{{"index", config_.index}};
    config_.metrics.set(published_splits, labels, static_cast<double>(totals.splits));
    config_.metrics.set(published_documents, labels, static_cast<double>(totals.documents));
    config_.metrics.set(published_bytes, labels, static_cast<double>(totals.bytes));
    if (listener_) {
      listener_(shown_);
    }
  }

  Self self_;
  MetastoreConfig config_;
  std::shared_ptr<metastore::IndexFile> file_;  ///< The pool's, while `busy_`.
  bool busy_ = true;
  MetadataPointer shown_;
  std::function<void(MetadataPointer)> listener_;
  Batch next_;
  Batch writing_;
};

}  // namespace

Metastore spawn_metastore(caf::actor_system& system, std::string path, MetastoreConfig config) {
  return spawn<Metastore, MetastoreState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
