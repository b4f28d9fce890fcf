#include "actors/metastore/metastore.hpp"

#include <memory>
#include <vector>

#include "actors/runtime/spawn.hpp"
#include "metastore/index_file.hpp"

namespace millrace::actors {
namespace {

using metastore::MetadataPointer;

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
          show_revision();
          write_next();
        }));
  }

  void handle(Commit commit, Promise<MetadataPointer> promise) {
    changes_.push_back(std::move(commit.change));
    promises_.push_back(std::move(promise));
    if (!busy_) {
      write_next();
    }
  }

  void handle(Subscribe subscription) {
    listener_ = std::move(subscription.listener);
    if (shown_) {
      listener_(shown_);
    }
  }

 private:
  void write_next() {
    busy_ = !changes_.empty();
    if (!busy_) {
      return;
    }
    writing_ = std::exchange(promises_, {});
    self_.offload(
        config_.io, [file = file_, changes = std::exchange(changes_, {})] { return file->commit(changes); },
        [this](const Result<std::vector<Result<>>>& verdicts) {
          show_revision();
          for (std::size_t place = 0; place < writing_.size(); ++place) {
            const Result<> verdict = verdicts ? verdicts->at(place) : fail(verdicts.error());
            writing_[place].deliver(verdict.map([this] { return shown_; }));
          }
          write_next();
        });
  }

  void show_revision() {
    if (shown_ == file_->metadata()) {
      return;
    }
    shown_ = file_->metadata();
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
  std::vector<metastore::Change> changes_;
  std::vector<Promise<MetadataPointer>> promises_;
  std::vector<Promise<MetadataPointer>> writing_;
};

}  // namespace

Metastore spawn_metastore(caf::actor_system& system, std::string path, MetastoreConfig config) {
  return spawn<Metastore, MetastoreState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
