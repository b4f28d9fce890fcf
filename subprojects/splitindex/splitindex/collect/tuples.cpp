// Tuples are collected as their sources nested in each other, and reduced by walking that tree.

#include <algorithm>
#include <utility>

#include "splitindex/collect/bucket_collector.hpp"
#include "splitindex/collect/value_bytes.hpp"
#include "splitindex/text/address.hpp"

namespace millrace::splitindex {
namespace {

using Tuple = std::vector<std::optional<Value>>;

class TupleCollector final : public Collector {
 public:
  TupleCollector(const TupleAggregation& kind, const CollectorSetup& setup)
      : nested_(nest_sources(kind, setup.aggregation.children)),
        collectors_(make_collectors({&nested_, 1}, setup.query, setup.split, setup.has_one_owner)) {}

  void collect(const Selection& selection) override { collectors_.front()->collect(selection); }
  std::shared_ptr<const Partial> finish() override { return collectors_.front()->finish(); }

 private:
  Aggregation nested_;
  std::vector<CollectorPointer> collectors_;
};

class TupleWalk {
 public:
  TupleWalk(const TupleAggregation& kind, const Reduction& reduction)
      : kind_(kind),
        reduction_(reduction),
        by_key_(kind.ranking.order_by == TermsAggregation::OrderBy::key),
        is_reversed_(by_key_ && kind.ranking.descending) {}

  Buckets run() {
    walk(reduction_.parts, !kind_.after.empty());
    keep_best();
    reduction_.budget.spend(best_.size());
    Buckets result;
    for (Found& found : best_) {
      Bucket& bucket = result.buckets.emplace_back(reduce_bucket(reduction_, found.buckets, {}));
      bucket.keys = std::move(found.keys);
      total_ -= bucket.document_count;
    }
    result.other_document_count = by_key_ ? 0 : total_;
    return result;
  }

 private:
  struct Found {
    double standing = 0;
    Tuple keys;
    std::vector<Part> buckets;
  };

  [[nodiscard]] std::optional<Value> value_of(std::string_view key) const {
    const Aggregation& source = kind_.sources[path_.size()];
    if (key == no_value) {
      return std::nullopt;
    }
    return std::holds_alternative<TermsAggregation>(source.kind) ? to_value(value_of_bytes(key))
                                                                 : start_of_bucket(source, key);
  }

  /// Visits the tuples that go on from the path, in the order of their keys. `is_at_start` if so does `after`.
  void walk(Parts parts, bool is_at_start) {
    const std::size_t level = path_.size();
    const bool is_last = level + 1 == kind_.sources.size();
    const auto is_less = [by_address = kind_.sources[level].by_address](auto& left, auto& right) {
      return left && right ? precedes(view_of(*left), view_of(*right), by_address) : left < right;
    };
    const auto comes_later = [&, descending = kind_.orders[level].descending != is_reversed_](auto& left, auto& right) {
      return descending ? is_less(left, right) : is_less(right, left);
    };
    std::vector<std::pair<std::optional<Value>, KeyTotal>> keys;
    for (const KeyTotal& total : totals_of(parts)) {
      std::optional<Value> value = value_of(total.key);
      if (!is_at_start || comes_later(value, kind_.after.at(level)) || (!is_last && value == kind_.after[level])) {
        keys.emplace_back(std::move(value), total);
      }
    }
    const auto value_in = [](const auto& key) -> const auto& { return key.first; };
    std::ranges::make_heap(keys, comes_later, value_in);
    for (; !keys.empty() && !(by_key_ && best_.size() == kind_.ranking.size); keys.pop_back()) {
      std::ranges::pop_heap(keys, comes_later, value_in);
      path_.push_back(std::move(keys.back().first));
      if (is_last) {
        offer(keys.back().second, parts);
      } else {
        walk(parts_below(keys.back().second.key, parts), is_at_start && path_.back() == kind_.after[level]);
      }
      path_.pop_back();
    }
  }

  static std::vector<Part> parts_below(std::string_view key, Parts parts) {
    std::vector<Part> below = buckets_with(key, parts);
    for (Part& part : below) {
      part.partial = part.as<BucketsPartial>().children.front().get();
    }
    return below;
  }

  void offer(const KeyTotal& total, Parts parts) {
    total_ += total.count;
    const bool by_count = kind_.ranking.order_by == TermsAggregation::OrderBy::count;
    if (total.count < kind_.ranking.min_document_count ||
        (by_count && cutoff_ && standing_of(kind_.ranking, reduction_, total.count, {}) >= *cutoff_)) {
      return;
    }
    std::vector<Part> buckets = buckets_with(total.key, parts);
    best_.push_back({standing_of(kind_.ranking, reduction_, total.count, buckets), path_, std::move(buckets)});
    if (best_.size() / 2 > kind_.ranking.size) {
      keep_best();
    }
  }

  void keep_best() {
    std::ranges::stable_sort(best_, {}, &Found::standing);
    if (best_.size() > kind_.ranking.size) {
      cutoff_ = best_[kind_.ranking.size].standing;
      best_.resize(kind_.ranking.size);
    }
  }

  const TupleAggregation& kind_;
  const Reduction& reduction_;
  bool by_key_;
  bool is_reversed_;
  Tuple path_;
  std::vector<Found> best_;
  std::optional<double> cutoff_;  ///< No later tuple with this standing can be among the best.
  std::uint64_t total_ = 0;
};

}  // namespace

Aggregation nest_sources(const TupleAggregation& kind, std::vector<Aggregation> children) {
  for (std::size_t level = kind.sources.size(); level-- > 0;) {
    Aggregation source = kind.sources[level];
    source.children = std::move(children);
    if (kind.orders.at(level).has_missing_bucket) {
      source.missing = std::string(no_value);
    }
    children = {std::move(source)};
  }
  return std::move(children.at(0));
}

CollectorPointer make_collector(const TupleAggregation& kind, const CollectorSetup& setup) {
  return std::make_unique<TupleCollector>(kind, setup);
}

Buckets reduce(const TupleAggregation& kind, const Reduction& reduction) {
  return TupleWalk(kind, reduction).run();
}

}  // namespace millrace::splitindex
