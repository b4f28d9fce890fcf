#include <algorithm>

#include "splitindex/collect/metric_collector.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {
namespace {

struct StatsState {
  void add_value(const Value& value) {
    if (const std::optional<double> measure = measure_of(value)) {
      summary.add(*measure);
      count += 1;
      date_count += std::holds_alternative<Instant>(value) ? 1 : 0;
    }
  }

  void merge(const StatsState& other) {
    count += other.count;
    date_count += other.date_count;
    summary = {summary.sum + other.summary.sum, summary.sum_of_squares + other.summary.sum_of_squares,
               std::min(summary.least, other.summary.least), std::max(summary.greatest, other.summary.greatest)};
  }

  simd::Summary summary;
  std::uint64_t count = 0;
  std::uint64_t date_count = 0;
};

class StatsCollector final : public MetricCollector<StatsState> {
 public:
  explicit StatsCollector(const CollectorSetup& setup) : MetricCollector(setup) { picker_.take_strings_as_numbers(); }

 private:
  void add(const Picked& values) override {
    const std::span<const double> measures = picker_.measures(values);
    const std::uint64_t dates = values.column.type() == ColumnType::date ? 1 : 0;
    const Labels owners = values.items.owners;
    if (owners.each == nullptr) {
      states()[owners.all].merge({simd::summarize(measures), measures.size(), dates * measures.size()});
      return;
    }
    StatsState* by_owner = states().data();
    for (std::size_t item = 0; item < measures.size(); ++item) {
      StatsState& state = by_owner[owners.each[item]];
      state.summary.add(measures[item]);
      state.count += 1;
      state.date_count += dates;
    }
  }
};

struct CountState {
  void add_value(const Value& /*value*/) { ++count; }
  void merge(CountState other) { count += other.count; }

  std::uint64_t count = 0;
};

class ValueCountCollector final : public MetricCollector<CountState> {
 public:
  using MetricCollector::MetricCollector;

 private:
  void add(const Picked& values) override {
    const Labels owners = values.items.owners;
    if (owners.each == nullptr) {
      states()[owners.all].count += values.size();
      return;
    }
    for (const std::uint32_t owner : std::span(owners.each, values.size())) {
      ++states()[owner].count;
    }
  }
};

class WordCountCollector final : public MetricCollector<CountState> {
 public:
  using MetricCollector::MetricCollector;

 private:
  void add(const Picked& values) override { states().front().count += values.entry.word_count; }
};

}  // namespace

CollectorPointer make_collector(const WordCountAggregation& /*kind*/, const CollectorSetup& setup) {
  return std::make_unique<WordCountCollector>(setup);
}

Count reduce(const WordCountAggregation& /*kind*/, const Reduction& reduction) {
  return {merge_states<CountState>(reduction.parts).count};
}

CollectorPointer make_collector(const StatsAggregation& /*kind*/, const CollectorSetup& setup) {
  return std::make_unique<StatsCollector>(setup);
}

Stats reduce(const StatsAggregation& /*kind*/, const Reduction& reduction) {
  const auto [summary, count, date_count] = merge_states<StatsState>(reduction.parts);
  if (count == 0) {
    return {};
  }
  return {count, summary.sum, summary.least, summary.greatest, date_count == count, summary.sum_of_squares};
}

CollectorPointer make_collector(const ValueCountAggregation& /*kind*/, const CollectorSetup& setup) {
  return std::make_unique<ValueCountCollector>(setup);
}

Count reduce(const ValueCountAggregation& /*kind*/, const Reduction& reduction) {
  return {merge_states<CountState>(reduction.parts).count};
}

}  // namespace millrace::splitindex
