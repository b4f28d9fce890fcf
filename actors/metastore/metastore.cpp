#include "actors/metastore/metastore.hpp"

#include <memory>
#include <vector>

#include "actors/runtime/spawn.hpp"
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
          verdicts.and_then([](const Verdicts& all) { return all.front(); }).map([this] { return shown_; }));
    });
  }

  void handle(CommitForPeer commit) {
    commit.done.set_fallback({ErrorKind::unknown_outcome, "the metastore stopped while it had the change"});
    enqueue(std::move(commit.changes), commit.done);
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
        done(verdicts.map([&, count = count](const Verdicts& all) {
          return Verdicts(all.begin() + first, all.begin() + first + count);
        }));
        first += count;
      }
    }

    std::vector<metastore::Change> changes;
    std::vector<std::pair<std::size_t, Callback<Verdicts>>> requests;  ///< Each with the number of its changes.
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
    self_.offload(
        config_.io, [file = file_, changes = writing_.changes] { return file->commit(changes); },
        [this](const Result<Verdicts>& verdicts) {
          show(file_->metadata());
          writing_.answer(verdicts);
          write_next();
        });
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
