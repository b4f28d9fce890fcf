#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "splitindex/collect/metric_collector.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {
namespace {

/// Adds to a sum, and gives exactly what that rounded away (Knuth's two-sum).
double add_with_loss(double& sum, double more) {
  const double before = std::exchange(sum, sum + more);
  const double taken = sum - before;
  return std::isfinite(sum) ? (before - (sum - taken)) + (more - taken) : 0;
}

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
    lost_sum += other.lost_sum + add_with_loss(summary.sum, other.summary.sum);
    lost_squares += other.lost_squares + add_with_loss(summary.sum_of_squares, other.summary.sum_of_squares);
    summary.least = std::min(summary.least, other.summary.least);
    summary.greatest = std::max(summary.greatest, other.summary.greatest);
  }

  static auto members(auto& self) {
    return std::tie(self.summary.sum, self.summary.sum_of_squares, self.summary.least, self.summary.greatest,
                    self.count, self.date_count, self.lost_sum, self.lost_squares);
  }

  void write(std::string& out) const {
    std::apply([&](auto... values) { (put_fixed(out, values), ...); }, members(*this));
  }

  void read(ByteReader& reader) {
    std::apply([&]<class... Types>(Types&... values) { ((values = reader.fixed<Types>()), ...); }, members(*this));
  }

  simd::Summary summary;
  std::uint64_t count = 0;
  std::uint64_t date_count = 0;
  /// What merges have rounded away. With it, the sums do not depend on how splits are grouped.
  double lost_sum = 0;
  double lost_squares = 0;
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
    }
    for (const std::uint32_t owner : std::span(owners.each, dates * measures.size())) {
      ++by_owner[owner].date_count;
    }
  }
};

struct CountState {
  void add_value(const Value& /*value*/) { ++count; }
  void merge(CountState other) { count += other.count; }
  void write(std::string& out) const { put_varint(out, count); }
  void read(ByteReader& reader) { count = reader.varint(); }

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
  const auto [summary, count, date_count, lost_sum, lost_squares] = merge_states<StatsState>(reduction.parts);
  if (count == 0) {
    return {};
  }
  return {count,
          summary.sum + lost_sum,
          summary.least,
          summary.greatest,
          date_count == count,
          summary.sum_of_squares + lost_squares};
}

CollectorPointer make_collector(const ValueCountAggregation& /*kind*/, const CollectorSetup& setup) {
  return std::make_unique<ValueCountCollector>(setup);
}

Count reduce(const ValueCountAggregation& /*kind*/, const Reduction& reduction) {
  return {merge_states<CountState>(reduction.parts).count};
}

Portage portage_of(const WordCountAggregation& /*kind*/) {
  return metric_portage<CountState>();
}

Portage portage_of(const StatsAggregation& /*kind*/) {
  return metric_portage<StatsState>();
}

Portage portage_of(const ValueCountAggregation& /*kind*/) {
  return metric_portage<CountState>();
}

}  // namespace millrace::splitindex
