#include "actors/indexing/indexer.hpp"

#include <deque>

#include "actors/runtime/spawn.hpp"
#include "actors/runtime/system.hpp"
#include "indexing/run_schedule.hpp"
#include "ingest/id_series.hpp"

namespace millrace::actors {
namespace {

using indexing::Run;
using indexing::RunSchedule;

constexpr Metric indexed_documents{"millrace_indexed_documents_total",
                                   "Documents given to an indexer, counting again those that were read again."};

class IndexerState {
 public:
  IndexerState(Self self, IndexerConfig config)
      : self_(self),
        context_(std::move(config.context)),
        packager_(std::move(config.packager)),
        config_(context_.config()),
        factory_(context_.split_factory()),
        schedule_(config_),
        next_id_(ingest::random_series(ingest::new_origin(services().clock.now(), services().randomness),
                                       services().randomness)),
        lag_(board_of(self.system()).meter_lag(context_.location.index, context_.source_id)) {}

  void handle(IndexBatch message, Promise<> credit) {
    ingest::SourceBatch& batch = message.batch;
    services().metrics.count(indexed_documents, context_.labels(), static_cast<double>(batch.document_count()));
    batch.arrival = batch.arrival.value_or(services().clock.now());
    if (!batch.first_id) {
      batch.first_id = next_id_;
      next_id_.sequence += batch.document_count();
    }
    lag_->receive(schedule_.received() + 1, batch.document_count(), *batch.arrival);
    if (schedule_.add(std::move(batch))) {
      set_deadlines(schedule_.received());
    }
    credits_.push_back(std::move(credit));
    advance();
  }

  void handle(Refresh /*refresh*/, Promise<> promise) {
    schedule_.want_searchable(schedule_.received());
    refreshes_.push_back({schedule_.received(), std::move(promise)});
    advance();
  }

  void handle(Flush /*flush*/, Promise<> promise) {
    schedule_.want_published(schedule_.received());
    flushes_.push_back({schedule_.received(), std::move(promise)});
    advance();
  }

 private:
  struct Waiter {
    RunSchedule::Progress goal = 0;
    Promise<> promise;
  };

  [[nodiscard]] const Services& services() const { return context_.services; }

  static void release(std::deque<Waiter>& waiters, RunSchedule::Progress reached) {
    for (; !waiters.empty() && waiters.front().goal <= reached; waiters.pop_front()) {
      waiters.front().promise.deliver({});
    }
  }

  void set_deadlines(RunSchedule::Progress goal) {
    self_.after(config_.run_delay, [this, goal] {
      schedule_.want_searchable(goal);
      advance();
    });
    self_.after(config_.publish_interval, [this, goal] {
      schedule_.want_published(goal);
      advance();
    });
  }

  void advance() {
    start_publish();
    start_seals();
    start_join();
    release(refreshes_, schedule_.searchable());
    release(flushes_, schedule_.published());
    for (; !credits_.empty() && schedule_.has_room(); credits_.pop_front()) {
      credits_.front().deliver({});
    }
  }

  void start_seals() {
    while (std::optional<RunSchedule::SealJob> job = schedule_.start_seal()) {
      const RunSchedule::Progress end = job->end;
      self_.offload(
          services().pools.heavy, [factory = factory_, job = std::move(*job)] { return factory.seal(job.batches); },
          self_.or_quit([this, end](Run run) {
            schedule_.finish_seal(end, std::move(run));
            show_runs();
          }));
    }
  }

  void start_join() {
    if (std::optional<std::vector<Run>> runs = schedule_.start_join()) {
      self_.offload(
          services().pools.heavy, [factory = factory_, runs = std::move(*runs)] { return factory.join(runs); },
          self_.or_quit([this](Run run) {
            schedule_.finish_join(std::move(run));
            show_runs();
          }));
    }
  }

  void start_publish() {
    const bool short_of_memory = is_push() && services().catalog.fresh_bytes() >= config_.fresh_memory;
    if (std::optional<std::vector<Run>> runs = schedule_.start_publish(short_of_memory)) {
      self_.ask(packager_, PackageRuns{std::move(*runs)}, self_.or_quit([this] {
        schedule_.finish_publish();
        lag_->publish_through(schedule_.published());
        advance();
      }));
    }
  }

  [[nodiscard]] bool is_push() const { return context_.source_id == metastore::push_source_id; }

  /// Only the push source can promise that what a search has seen will be there after a restart.
  void show_runs() {
    if (is_push() && !context_.stop.stop_requested()) {
      services().catalog.set_runs(context_.location.index, schedule_.fresh_runs());
    }
    advance();
  }

  Self self_;
  PipelineContext context_;
  Packager packager_;
  config::IndexingConfig config_;
  indexing::SplitFactory factory_;
  RunSchedule schedule_;
  splitindex::DocumentId next_id_;
  std::shared_ptr<supervision::LagMeter> lag_;
  std::deque<Promise<>> credits_;
  std::deque<Waiter> refreshes_;
  std::deque<Waiter> flushes_;
};

}  // namespace

Indexer spawn_indexer(caf::actor_system& system, std::string path, IndexerConfig config) {
  return spawn<Indexer, IndexerState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
