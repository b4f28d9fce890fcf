#include <algorithm>
#include <cmath>

#include "splitindex/collect/bucket_collector.hpp"
#include "splitindex/collect/value_bytes.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {
namespace {

/// Names an interval. Later intervals have greater steps.
using Step = std::int64_t;

/// Cuts time into intervals.
class TimeIntervals {
 public:
  explicit TimeIntervals(const DateHistogramAggregation& histogram)
      : calendar_(std::get_if<DateHistogramAggregation::Calendar>(&histogram.interval)) {
    if (const auto* fixed = std::get_if<DateHistogramAggregation::Fixed>(&histogram.interval)) {
      width_ = fixed->nanoseconds;
      origin_ = remainder_of(fixed->origin.nanoseconds);
    }
  }

  static bool takes(ColumnType type) { return type == ColumnType::date || is_numeric(type); }

  [[nodiscard]] Step step_of(ColumnType type, Key key) const {
    return step_of(type == ColumnType::date ? Instant{key} : clamped(number_of_key(type, key) * 1e6L));
  }

  [[nodiscard]] Step step_of(Instant instant) const {
    if (calendar_ != nullptr) {
      return calendar_->start_of(instant).nanoseconds;
    }
    const std::int64_t time = instant.nanoseconds;
    return (time / width_) - (time % width_ < 0 ? 1 : 0) - (remainder_of(time) < origin_ ? 1 : 0);
  }

  [[nodiscard]] Step after(Step step) const {
    return calendar_ != nullptr ? calendar_->next(Instant{step}).nanoseconds : step + 1;
  }

  [[nodiscard]] Value start_of(Step step) const {
    return calendar_ != nullptr ? Instant{step} : clamped((Number(step) * width_) + origin_);
  }

 private:
  static Instant clamped(Number nanoseconds) { return {std::llround(std::clamp(nanoseconds, -9.22e18L, 9.22e18L))}; }

  [[nodiscard]] std::int64_t remainder_of(std::int64_t time) const {
    return (time % width_) + (time % width_ < 0 ? width_ : 0);
  }

  const DateHistogramAggregation::Calendar* calendar_;
  std::int64_t width_ = 1;
  std::int64_t origin_ = 0;
};

template <class Intervals>
class HistogramCollector final : public FieldBucketCollector {
 public:
  HistogramCollector(const CollectorSetup& setup, Intervals intervals)
      : FieldBucketCollector(setup, setup.split.columns_of(setup.aggregation.field)), intervals_(intervals) {
    std::erase_if(columns_, [](const ColumnReader* column) { return !Intervals::takes(column->type()); });
  }

 private:
  Labels keys_of(const Picked& values) override {
    const ColumnType type = values.column.type();
    const Step first = intervals_.step_of(type, values.entry.least);
    if (first == intervals_.step_of(type, values.entry.greatest)) {
      return {.all = key_of(first)};
    }
    std::uint32_t* out = keys_.with_room(values.size());
    if (find_thresholds(values, first)) {
      simd::label(picker_.codes(values), thresholds_, labels_.data(), out);
      return {out};
    }
    std::ranges::transform(picker_.keys(values), out, [&](Key key) { return key_of(intervals_.step_of(type, key)); });
    return {out};
  }

  /// Finds the codes at which the block's intervals start, unless that is dearer than rounding each value.
  bool find_thresholds(const Picked& values, Step step) {
    const Block& block = values.column.block(values.entry);
    const ColumnType type = values.column.type();
    thresholds_.clear();
    labels_.assign(1, key_of(step));
    while (block.is_narrow() && thresholds_.size() < std::min<std::size_t>(values.size() / 64, 64)) {
      const auto offset = block.first_offset_where([&](Key key) { return intervals_.step_of(type, key) > step; });
      if (!offset) {
        return true;
      }
      step = intervals_.step_of(type, block.key_of(*offset));
      thresholds_.push_back(static_cast<std::uint32_t>(*offset));
      labels_.push_back(key_of(step));
    }
    return false;
  }

  std::uint32_t key_of(Step step) {
    const auto [found, is_new] = keys_by_step_.try_emplace(step);
    if (is_new) {
      found->second = keys().number_of(Number(step));
    }
    return found->second;
  }

  Intervals intervals_;
  absl::flat_hash_map<Step, std::uint32_t> keys_by_step_;
  std::vector<std::uint32_t> thresholds_;
  std::vector<std::uint32_t> labels_;
  Scratch<std::uint32_t> keys_;
};

template <class Kind, class Intervals>
Buckets reduce_histogram(const Kind& kind, const Intervals& intervals, const Reduction& reduction) {
  std::vector<Step> steps;
  for (const KeyTotal& total : totals_of(reduction.parts)) {
    if (total.count >= kind.min_document_count) {
      steps.push_back(static_cast<Step>(std::get<Number>(value_of_bytes(total.key))));
    }
  }
  const bool fills_gaps = kind.min_document_count == 0;
  for (const auto& reach : {kind.extend_from, kind.extend_to}) {
    if (reach && fills_gaps) {
      steps.push_back(intervals.step_of(*reach));
    }
  }
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());

  Buckets result;
  std::string buffer;
  for (auto next = steps.begin(); next != steps.end();) {
    Step step = *next++;
    do {
      reduction.budget.spend(1);
      result.buckets.push_back(reduce_bucket(reduction, bytes_of(Number(step), buffer), intervals.start_of(step)));
    } while (fills_gaps && next != steps.end() && (step = intervals.after(step)) < *next);
  }
  return result;
}

}  // namespace

CollectorPointer make_collector(const DateHistogramAggregation& kind, const CollectorSetup& setup) {
  return std::make_unique<HistogramCollector<TimeIntervals>>(setup, TimeIntervals(kind));
}

Buckets reduce(const DateHistogramAggregation& kind, const Reduction& reduction) {
  return reduce_histogram(kind, TimeIntervals(kind), reduction);
}

}  // namespace millrace::splitindex
