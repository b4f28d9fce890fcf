#pragma once

// Each kind of aggregation has a collector, which turns one split's matches into a partial result, and a reducing
// function, which joins partial results from the top down: it picks its buckets, then reduces the children of those
// alone.

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "splitindex/collect/selection.hpp"
#include "splitindex/file/split_reader.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::splitindex {

/// What one slice of a split gives for one aggregation, for all its owners. It needs no reader.
struct Partial {
  virtual ~Partial() = default;
};

class Collector {
 public:
  virtual ~Collector() = default;

  /// The selection is not empty. A block may come several times, but no row twice with one owner.
  virtual void collect(const Selection& selection) = 0;
  /// For an aggregation that has a `counted_column`, in place of all selections: how many matches have each entry.
  virtual void collect_counts(std::span<const std::uint32_t> /*counts*/) {
    throw std::logic_error("the aggregation cannot go by counts");
  }
  virtual std::shared_ptr<const Partial> finish() = 0;
};

using CollectorPointer = std::unique_ptr<Collector>;

/// What a collector is made from. It may go on referring to all three.
struct CollectorSetup {
  const Aggregation& aggregation;
  const Query& query;
  SplitReader& split;
  bool has_one_owner = true;
};

/// The share of one owner in a partial result.
struct Part {
  template <class Kind>
  [[nodiscard]] const Kind& as() const {
    return static_cast<const Kind&>(*partial);
  }

  const Partial* partial = nullptr;
  std::uint32_t owner = 0;
  std::uint32_t index = 0;  ///< As in `RankedHit`.
  std::uint32_t leaf = 0;
};

using Parts = std::span<const Part>;

/// Counts the buckets of an answer, and fails past the limit.
class BucketBudget {
 public:
  explicit BucketBudget(std::size_t limit) : limit_(limit) {}

  void spend(std::size_t buckets);

 private:
  std::size_t limit_;
  std::size_t spent_ = 0;
};

struct Reduction {
  const Aggregation& aggregation;
  Parts parts;
  BucketBudget& budget;
};

/// They mean nothing if the loader has missed a page.
std::vector<CollectorPointer> make_collectors(std::span<const Aggregation> aggregations, const Query& query,
                                              SplitReader& split, bool has_one_owner);
AggregationResult reduce(const Reduction& reduction);

/// The column whose counts of entries are all that an aggregation needs. Null if there is none.
ColumnReader* counted_column(const Aggregation& aggregation, SplitReader& split);

/// Adds the columns whose blocks the collectors may read.
void add_columns_read(std::span<const Aggregation> aggregations, SplitReader& split, Columns& columns);

CollectorPointer make_collector(const TermsAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const DateHistogramAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const HistogramAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const FiltersAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const TupleAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const TopHitsAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const WordCountAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const StatsAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const ValueCountAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const PercentilesAggregation& kind, const CollectorSetup& setup);
CollectorPointer make_collector(const CardinalityAggregation& kind, const CollectorSetup& setup);

Buckets reduce(const TermsAggregation& kind, const Reduction& reduction);
Buckets reduce(const DateHistogramAggregation& kind, const Reduction& reduction);
Buckets reduce(const HistogramAggregation& kind, const Reduction& reduction);
Buckets reduce(const FiltersAggregation& kind, const Reduction& reduction);
Buckets reduce(const TupleAggregation& kind, const Reduction& reduction);
TopHits reduce(const TopHitsAggregation& kind, const Reduction& reduction);
Count reduce(const WordCountAggregation& kind, const Reduction& reduction);
Stats reduce(const StatsAggregation& kind, const Reduction& reduction);
Count reduce(const ValueCountAggregation& kind, const Reduction& reduction);
Percentiles reduce(const PercentilesAggregation& kind, const Reduction& reduction);
Count reduce(const CardinalityAggregation& kind, const Reduction& reduction);

}  // namespace millrace::splitindex
