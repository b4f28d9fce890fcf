#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "base/completion.hpp"
#include "base/executor.hpp"
#include "search/permits.hpp"
#include "search/read_meter.hpp"
#include "search/search_service.hpp"
#include "search/split_cache.hpp"
#include "search/time_cutoff.hpp"

namespace millrace::search {

/// What the searches of a node share. It outlives every job on its pool.
struct LeafResources {
  Executor& pool;
  std::uint32_t threads = 1;
  SplitCache splits;
  std::shared_ptr<Permits> permits;
};

/// What the leaves of one request share.
struct LeafTerms {
  Permits::SharePointer share;
  std::stop_token stop;
  bool allow_partial_results = false;
  ReadMeter reads{};
};

/// What the splits of one index gave, in an order that does not depend on which finished first.
struct IndexFindings {
  std::vector<splitindex::LeafResult> leaves;
  std::vector<OpenSplit> splits;  ///< The split of each leaf.
  std::vector<Error> failures;
  bool complete = true;
};

/// Searches side by side the splits of one index that may hold a match. Each takes a permit, and then as many threads
/// as pay. Thread-safe. Make it with `std::make_shared`.
class IndexSearch : public std::enable_shared_from_this<IndexSearch> {
 public:
  IndexSearch(LeafResources& resources, LeafTerms terms, metastore::SnapshotPointer snapshot, SpecPointer spec);

  /// Whether any split may hold a match.
  [[nodiscard]] bool has_candidates() const { return !candidates_.empty(); }

  /// `done` runs once every split is finished, or on the first failure that the request does not allow.
  void start(Callback<> done);

  /// What is finished so far. Call it once.
  IndexFindings take_findings();

 private:
  /// Exactly one of the two pointers is set.
  struct Candidate {
    const metastore::PublishedSplit* published = nullptr;
    const metastore::FreshRun* fresh = nullptr;
    std::int64_t best_rank = 0;
  };

  struct SplitFindings {
    OpenSplit split;
    std::vector<splitindex::LeafResult> slices;
  };

  void open(Candidate candidate, const Callback<SplitFindings>& done);
  void search_slices(const OpenSplit& split, const SpecPointer& spec, const ReadMeter& reads,
                     Callback<SplitFindings> done);
  void record(std::size_t place, Result<SplitFindings> outcome, const Completion<>& done);

  LeafResources& resources_;
  const LeafTerms terms_;
  const metastore::SnapshotPointer snapshot_;
  const SpecPointer spec_;
  TimeCutoff cutoff_{*spec_};
  std::vector<Candidate> candidates_;

  std::mutex mutex_;
  std::vector<std::optional<Result<SplitFindings>>> outcomes_;
  std::size_t missing_ = 0;
};

}  // namespace millrace::search
