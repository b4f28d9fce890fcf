#pragma once

// What all aggregations that make buckets share.

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "splitindex/collect/bucket_table.hpp"
#include "splitindex/collect/collector.hpp"

namespace millrace::splitindex {

struct BucketsPartial final : Partial {
  explicit BucketsPartial(bool has_one_owner) : table(has_one_owner) {}

  BucketKeys keys;
  BucketTable table;
  std::vector<std::shared_ptr<const Partial>> children;
  std::uint64_t omitted_count = 0;  ///< As in `Excerpt`.
};

class BucketCollector : public Collector {
 public:
  explicit BucketCollector(const CollectorSetup& setup, bool has_one_key = false);

  void collect_counts(std::span<const std::uint32_t> counts) final { partial_->table.set_counts(counts); }
  std::shared_ptr<const Partial> finish() final;

 protected:
  BucketKeys& keys() { return partial_->keys; }
  [[nodiscard]] bool has_children() const { return !children_.empty(); }

  /// Puts the items in the buckets of their keys, and hands them on to the children.
  void add(Selection items, Labels keys);

 private:
  std::shared_ptr<BucketsPartial> partial_;
  std::vector<CollectorPointer> children_;
};

/// As `Aggregation::missing`, it gives documents with no value a bucket of their own, with this as its key's bytes.
inline constexpr std::string_view no_value = "\xFC";

/// Puts a document in the bucket of each of its values in a field, once.
class FieldBucketCollector : public BucketCollector {
 public:
  FieldBucketCollector(const CollectorSetup& setup, Columns columns)
      : BucketCollector(setup), columns_(std::move(columns)), missing_(setup.aggregation.missing) {}

  void collect(const Selection& selection) final;

 protected:
  /// The codes of a block that have one key.
  struct Run {
    std::uint32_t least = 0;
    std::uint32_t greatest = 0;
    std::uint32_t key = 0;
  };

  static constexpr std::size_t most_runs = 16;

  /// Whether the values are likely to lie in no more than `most_runs`, as times and levels do.
  [[nodiscard]] virtual bool has_few_runs(const Picked& /*values*/) const { return false; }
  /// Only for such values.
  virtual std::optional<Run> run_around(const Picked& /*values*/, std::uint32_t /*code*/) { return std::nullopt; }
  /// The keys of the values, valid until the next call.
  virtual Labels keys_of(const Picked& values) = 0;
  /// Nothing if such a value does not count.
  virtual std::optional<std::uint32_t> key_of(const Value& value) = 0;

  Columns columns_;
  ValuePicker picker_;
  Selector selector_;

 private:
  void add_values(const Picked& values);
  Selection add_runs(const Picked& values);
  void collect_without_repeats(const Selection& selection);

  const std::optional<Value>& missing_;
};

/// A key as `bytes_of` gives it, with its count in all parts.
struct KeyTotal {
  std::string_view key;
  std::uint64_t count = 0;
};

/// In no order.
std::vector<KeyTotal> totals_of(Parts parts);

/// The parts that have a key, each with its bucket as the owner.
std::vector<Part> buckets_with(std::string_view key, Parts parts);

std::uint64_t count_in(Parts buckets);

/// Reduces one child of an aggregation over some of its buckets.
AggregationResult reduce_child(const Reduction& reduction, std::size_t child, Parts buckets);

/// Joins the buckets that the parts have for one key. The budget is the caller's to spend.
Bucket reduce_bucket(const Reduction& reduction, Parts buckets, Value key);

/// What a bucket of terms ranks by, before its key: the smaller comes first.
double standing_of(const TermsAggregation& ranking, const Reduction& reduction, std::uint64_t count, Parts buckets);

/// How tuples are collected: as their sources, nested in each other.
Aggregation nest_sources(const TupleAggregation& kind, std::vector<Aggregation> children);

/// What a histogram shows for one of its keys.
Value start_of_bucket(const Aggregation& histogram, std::string_view key);

}  // namespace millrace::splitindex
