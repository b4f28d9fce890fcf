#include <algorithm>
#include <concepts>
#include <limits>

#include "splitindex/collect/bucket_collector.hpp"
#include "splitindex/collect/intervals.hpp"
#include "splitindex/collect/value_bytes.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {
namespace {

Step step_of_key(std::string_view key) {
  return static_cast<Step>(std::get<Number>(value_of_bytes(key)));
}

template <class Intervals>
class HistogramCollector final : public FieldBucketCollector {
 public:
  HistogramCollector(const CollectorSetup& setup, Intervals intervals)
      : FieldBucketCollector(setup, setup.split.columns_of(setup.aggregation.field)), intervals_(intervals) {
    std::erase_if(columns_, [](const ColumnReader* column) { return column->type() == ColumnType::boolean; });
    picker_.take_strings_as_numbers();
  }

 private:
  /// The intervals of the least and the greatest value of a block.
  struct Steps {
    Step first = 0;
    Step last = 0;
  };

  /// Times come in runs even where a block spans many intervals, as it does if one sender lags behind another.
  [[nodiscard]] bool has_few_runs(const Picked& values) const override {
    const Steps steps = steps_of(values);
    if (steps.first == steps.last || values.column.type() == ColumnType::date) {
      return steps.first != steps.last;
    }
    Step step = steps.first;
    for (std::size_t count = 1; step < steps.last && count < most_runs; ++count) {
      step = intervals_.after(step);
    }
    return step >= steps.last;
  }

  std::optional<Run> run_around(const Picked& values, std::uint32_t code) override {
    const Block& block = values.column.block(values.entry);
    if (!block.is_narrow()) {
      return std::nullopt;
    }
    const ColumnType type = values.column.type();
    const Steps steps = steps_of(values);
    const Step step = intervals_.step_of(type, block.key_of(code));
    const auto first = step == steps.first ? 0 : first_offset_past(step - 1, block, type);
    const auto end = step == steps.last ? block.greatest_offset + 1 : first_offset_past(step, block, type);
    if (!first || !end) {
      return std::nullopt;
    }
    return Run{static_cast<std::uint32_t>(*first), static_cast<std::uint32_t>(*end - 1), number_of(step)};
  }

  Labels keys_of(const Picked& values) override {
    const ColumnType type = values.column.type();
    if (type == ColumnType::string) {
      std::uint32_t* out = keys_.with_room(values.size());
      std::ranges::transform(picker_.measures(values), out,
                             [&](double number) { return number_of(intervals_.step_of(number)); });
      return {out};
    }
    const Steps steps = steps_of(values);
    if (steps.first == steps.last) {
      return {.all = number_of(steps.first)};
    }
    std::uint32_t* out = keys_.with_room(values.size());
    if (find_thresholds(values, steps, std::min<std::size_t>(values.size() / 64, 64))) {
      simd::label(picker_.codes(values), thresholds_, labels_.data(), out);
      return {out};
    }
    std::ranges::transform(picker_.keys(values), out,
                           [&](Key key) { return number_of(intervals_.step_of(type, key)); });
    return {out};
  }

  [[nodiscard]] Steps steps_of(const Picked& values) const {
    const ColumnType type = values.column.type();
    return {intervals_.step_of(type, values.entry.least), intervals_.step_of(type, values.entry.greatest)};
  }

  /// Finds the codes at which the block's intervals start, unless they are more than `most`.
  bool find_thresholds(const Picked& values, Steps steps, std::size_t most) {
    const Block& block = values.column.block(values.entry);
    const ColumnType type = values.column.type();
    thresholds_.clear();
    labels_.assign(1, number_of(steps.first));
    for (Step step = steps.first; step != steps.last;) {
      const std::optional<std::uint64_t> offset = first_offset_past(step, block, type);
      if (!offset || !block.is_narrow() || thresholds_.size() == most) {
        return false;
      }
      step = intervals_.step_of(type, block.key_of(*offset));
      thresholds_.push_back(static_cast<std::uint32_t>(*offset));
      labels_.push_back(number_of(step));
    }
    return true;
  }

  /// For a step that is not the block's last.
  [[nodiscard]] std::optional<std::uint64_t> first_offset_past(Step step, const Block& block, ColumnType type) const {
    if constexpr (std::same_as<Intervals, TimeIntervals>) {
      if (type == ColumnType::date && intervals_.is_fixed() && block.scale == Block::unscaled && block.step > 0) {
        const Key edge = std::get<Instant>(intervals_.start_of(step + 1)).nanoseconds;
        const std::uint64_t offset = ((static_cast<std::uint64_t>(edge) - block.base - 1) / block.step) + 1;
        return offset <= block.greatest_offset ? std::optional(offset) : std::nullopt;
      }
    }
    return block.first_offset_where([&](Key key) { return intervals_.step_of(type, key) > step; });
  }

  std::optional<std::uint32_t> key_of(const Value& value) override {
    if (const auto* number = std::get_if<Number>(&value)) {
      return number_of(intervals_.step_of(static_cast<double>(*number)));
    }
    const auto* instant = std::get_if<Instant>(&value);
    return instant != nullptr ? std::optional(number_of(intervals_.step_of(*instant))) : std::nullopt;
  }

  std::uint32_t number_of(Step step) {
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
  const Step first = kind.cut_before ? intervals.step_of(*kind.cut_before) : std::numeric_limits<Step>::lowest();
  const Step last = kind.cut_after ? intervals.step_of(*kind.cut_after) : std::numeric_limits<Step>::max();
  std::vector<Step> steps;
  for (const KeyTotal& total : totals_of(reduction.parts)) {
    if (const Step step = step_of_key(total.key);
        total.count >= kind.min_document_count && step >= first && step <= last) {
      steps.push_back(step);
    }
  }
  const bool fills_gaps = kind.min_document_count == 0;
  for (const auto& reach : {kind.extend_from, kind.extend_to}) {
    if (reach && fills_gaps) {
      steps.push_back(std::min(std::max(intervals.step_of(*reach), first), last));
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
      const std::vector<Part> buckets = buckets_with(bytes_of(Number(step), buffer), reduction.parts);
      result.buckets.push_back(reduce_bucket(reduction, buckets, intervals.start_of(step)));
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

CollectorPointer make_collector(const HistogramAggregation& kind, const CollectorSetup& setup) {
  return std::make_unique<HistogramCollector<NumberIntervals>>(setup, NumberIntervals(kind));
}

Buckets reduce(const HistogramAggregation& kind, const Reduction& reduction) {
  return reduce_histogram(kind, NumberIntervals(kind), reduction);
}

Value start_of_bucket(const Aggregation& histogram, std::string_view key) {
  if (const auto* numbers = std::get_if<HistogramAggregation>(&histogram.kind)) {
    return NumberIntervals(*numbers).start_of(step_of_key(key));
  }
  return TimeIntervals(std::get<DateHistogramAggregation>(histogram.kind)).start_of(step_of_key(key));
}

}  // namespace millrace::splitindex
