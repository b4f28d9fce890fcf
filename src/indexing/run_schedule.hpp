#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "config/indexing_config.hpp"
#include "indexing/merge_policy.hpp"
#include "indexing/split_factory.hpp"
#include "ingest/source_batch.hpp"
#include "metastore/catalog.hpp"

namespace millrace::indexing {

/// Decides when an indexer seals batches into runs, joins small runs, and publishes. It does none of the work: each
/// `start_` gives a job if one is due, and the matching `finish_` takes its outcome.
///
/// Progress is a count of batches, in the order received:
///
///     0 ... published() ... searchable() ... being sealed ... waiting ... received()
class RunSchedule {
 public:
  using Progress = std::uint64_t;

  struct SealJob {
    Progress end = 0;
    std::size_t bytes = 0;
    std::vector<ingest::SourceBatch> batches;
  };

  explicit RunSchedule(const config::IndexingConfig& config) : config_(config) {}

  [[nodiscard]] Progress received() const { return received_; }
  [[nodiscard]] Progress searchable() const { return searchable_; }
  [[nodiscard]] Progress published() const { return published_; }

  /// The runs between `published` and `searchable`.
  [[nodiscard]] std::vector<metastore::FreshRun> fresh_runs() const;

  /// Whether few enough batches are unsealed for the source to go on reading.
  [[nodiscard]] bool has_room() const { return unsealed_bytes_ < 2 * config_.run_bytes; }

  /// Gives true if the batch is the first of a new run, and so the one whose deadlines count.
  bool add(ingest::SourceBatch batch);

  /// Makes due whatever it takes to get this far, however little there is to work on.
  void want_searchable(Progress goal);
  void want_published(Progress goal);

  /// Several may be under way, and finish in any order. None starts while publishing is far behind.
  std::optional<SealJob> start_seal();
  void finish_seal(Progress end, Run run);

  std::optional<std::vector<Run>> start_join();
  void finish_join(Run run);

  /// One at a time, since each moves the checkpoint on from the last.
  std::optional<std::vector<Run>> start_publish(bool short_of_memory);
  void finish_publish();

 private:
  struct Seal {
    std::size_t bytes = 0;
    std::optional<Run> run;
  };

  config::IndexingConfig config_;

  Progress received_ = 0;
  Progress searchable_ = 0;
  Progress publishing_end_ = 0;
  Progress published_ = 0;
  Progress searchable_goal_ = 0;
  Progress published_goal_ = 0;

  std::deque<SealJob> waiting_;
  std::map<Progress, Seal> sealing_;  ///< By their ends.
  std::size_t unsealed_bytes_ = 0;
  std::vector<Run> runs_;
  std::optional<Neighbours> joining_;  ///< A part of `runs_`.
  std::vector<Run> publishing_;
};

}  // namespace millrace::indexing
