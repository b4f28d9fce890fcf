#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "base/completion.hpp"
#include "base/executor.hpp"
#include "search/part.hpp"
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
  std::shared_ptr<Spread> spread{};
  std::shared_ptr<TimeCutoff::Mark> mark = std::make_shared<TimeCutoff::Mark>();
};

/// Goes with the one leaf that stands for all of another node's.
struct RemoteFindings {
  std::shared_ptr<Part> part;
  std::map<std::size_t, splitindex::Leaders> leaders = {};  ///< By the place of their aggregation.
};

/// What the splits of one index gave, in an order that does not depend on which finished first.
struct IndexFindings {
  std::vector<splitindex::LeafResult> leaves;
  std::vector<OpenSplit> splits;  ///< The split of each leaf.
  std::vector<Error> failures;
  bool complete = true;
  std::map<std::size_t, RemoteFindings> remote = {};  ///< By leaf. These have no split.
};

/// Whether what the metastore knows of a split leaves room for a match.
bool may_hold_match(const metastore::PublishedSplit& split, const splitindex::SearchSpec& spec);

/// Searches side by side the splits of one index that may hold a match. Each takes a permit, and then as many threads
/// as pay. Those that the spread places elsewhere go to their nodes as parts. Thread-safe. Make it with
/// `std::make_shared`.
class IndexSearch : public std::enable_shared_from_this<IndexSearch> {
 public:
  IndexSearch(LeafResources& resources, LeafTerms terms, metastore::SnapshotPointer snapshot, SpecPointer spec);

  /// Whether any split may hold a match.
  [[nodiscard]] bool has_candidates() const { return !outcomes_.empty(); }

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
    std::optional<RemoteFindings> remote = {};
  };

  struct Errand {
    std::string node_id;
    std::vector<const metastore::PublishedSplit*> splits = {};
    std::vector<const metastore::RemoteRun*> runs = {};
    std::uint64_t documents = 0;
  };

  void add_candidate(const metastore::PublishedSplit& split);
  Errand& errand_for(const std::string& node_id, std::uint64_t documents);
  void keep_small_errands();
  [[nodiscard]] PartOrder order_of(const Errand& errand) const;
  void send(const Errand& errand, const Callback<SplitFindings>& done);
  Result<SplitFindings> take_report(const std::shared_ptr<Part>& part, PartReport report) const;
  void open(Candidate candidate, const Callback<SplitFindings>& done);
  void search_split(const OpenSplit& split, const SpecPointer& spec, const ReadMeter& reads,
                    Callback<SplitFindings> done);
  void record(std::size_t place, Result<SplitFindings> outcome, const Completion<>& done);

  LeafResources& resources_;
  const LeafTerms terms_;
  const metastore::SnapshotPointer snapshot_;
  const SpecPointer spec_;
  TimeCutoff cutoff_{*spec_, *terms_.mark};
  std::vector<Candidate> candidates_;
  std::vector<Errand> errands_;

  std::mutex mutex_;
  std::vector<std::optional<Result<SplitFindings>>> outcomes_;
  std::size_t missing_ = 0;
  bool has_ended_ = false;
};

}  // namespace millrace::search
