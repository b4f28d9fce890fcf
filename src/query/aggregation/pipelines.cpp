#include "query/aggregation/pipelines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "query/aggregation/metrics.hpp"
#include "splitindex/query/search_spec.hpp"
#include "splitindex/text/address.hpp"

namespace millrace::query {
namespace {

using splitindex::Bucket;
using splitindex::view_of;
using Source = BucketsPath::Source;
using Effect = Pipeline::Effect;

std::optional<double> follow(const AggregationLevel& level, const Row& row, const BucketsPath& path) {
  if (path.source == Source::pipeline || path.source == Source::key) {
    return path.source == Source::key ? as_double(row.bucket->key) : row.added[path.pipeline].value;
  }
  if (path.steps.empty()) {
    return static_cast<double>(row.bucket->document_count);
  }
  const std::size_t first = path.steps.front();
  return measure(level.aggregations[first], row.bucket->children[first], std::span(path.steps).subspan(1),
                 path.property);
}

Series read_input(const AggregationLevel& level, const std::vector<Row>& rows, const BucketsPath& path,
                  GapPolicy gaps) {
  Series series;
  series.reserve(rows.size());
  for (const Row& row : rows) {
    std::optional<double> value = follow(level, row, path);
    const bool counts = path.source == Source::count || path.source == Source::key || gaps == GapPolicy::keep_values;
    if (value && (!std::isfinite(*value) || (row.bucket->document_count == 0 && !counts))) {
      value = gaps == GapPolicy::insert_zeros ? 0 : NAN;
    }
    series.push_back(value);
  }
  return series;
}

void add_values(const Pipeline& pipeline, std::size_t place, const Series& values, std::vector<Row>& rows) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].added[place].value = values[row];
    if (pipeline.unit_millis && values[row] && row > 0) {
      const double elapsed = as_double(rows[row].bucket->key) - as_double(rows[row - 1].bucket->key);
      rows[row].added[place].per_unit = *values[row] / (elapsed / *pipeline.unit_millis);
    }
  }
}

bool has_lesser_key(const AggregationView& view, const Bucket& left, const Bucket& right) {
  if (left.keys.empty()) {
    return splitindex::precedes(view_of(left.key), view_of(right.key), view.by_address);
  }
  const auto [ours, theirs] = std::ranges::mismatch(left.keys, right.keys);
  if (ours == left.keys.end() || !*theirs) {
    return false;
  }
  const bool by_address = view.sources.at(ours - left.keys.begin()).by_address;
  return !*ours || splitindex::precedes(view_of(**ours), view_of(**theirs), by_address);
}

/// The places of the rows to keep. A row with a gap has no place in the order, and is left out.
std::vector<std::size_t> sorted_page(const AggregationView& view, const Pipeline& pipeline,
                                     const std::vector<Series>& inputs, const std::vector<Row>& rows) {
  const auto by_key = [&](std::size_t input) { return pipeline.inputs[input].source == Source::key; };
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t input = inputs.size(); input-- > 0;) {
    const Series& values = inputs[input];
    std::erase_if(order, [&](std::size_t row) { return !by_key(input) && std::isnan(values[row].value_or(NAN)); });
    std::ranges::stable_sort(order, [&](std::size_t one, std::size_t other) {
      if (pipeline.descending[input]) {
        std::swap(one, other);
      }
      return by_key(input) ? has_lesser_key(view, *rows[one].bucket, *rows[other].bucket) : values[one] < values[other];
    });
  }
  order.erase(order.begin(), order.begin() + std::min(pipeline.from, order.size()));
  order.resize(std::min(pipeline.size, order.size()));
  return order;
}

std::span<const Bucket> within_hard_bounds(const AggregationView& view, std::span<const Bucket> buckets) {
  if (!view.hard_bounds.lower && !view.hard_bounds.upper) {
    return buckets;
  }
  const auto is_kept = [&view](const Bucket& bucket) {
    return view.hard_bounds.contains(as_double(bucket.key)) && (bucket.document_count > 0 || view.is_extended);
  };
  const auto first = std::ranges::find_if(buckets, is_kept);
  return {first, std::find_if(buckets.rbegin(), std::make_reverse_iterator(first), is_kept).base()};
}

void pad(const AggregationView& view, std::vector<const Bucket*>& buckets) {
  const Padding& padding = *view.padding;
  std::set<splitindex::Value> present;
  for (const Bucket* bucket : buckets) {
    present.insert(bucket->key);
  }
  for (const Bucket& empty : padding.buckets) {
    if (!present.contains(empty.key)) {
      buckets.push_back(&empty);
    }
  }
  if (padding.ranking.order_by == splitindex::TermsAggregation::OrderBy::key) {
    std::ranges::sort(buckets, [&](const Bucket* one, const Bucket* other) {
      return padding.ranking.descending ? has_lesser_key(view, *other, *one) : has_lesser_key(view, *one, *other);
    });
  }
  buckets.resize(std::min(buckets.size(), padding.ranking.size));
}

std::vector<std::size_t> selected(const Series& verdicts) {
  std::vector<std::size_t> kept;
  for (std::size_t row = 0; row < verdicts.size(); ++row) {
    if (verdicts[row] != 0) {
      kept.push_back(row);
    }
  }
  return kept;
}

}  // namespace

std::vector<const Bucket*> buckets_of(const AggregationView& view, const splitindex::Buckets& result) {
  std::vector<const Bucket*> buckets;
  buckets.reserve(result.buckets.size());
  for (const Bucket& bucket : within_hard_bounds(view, result.buckets)) {
    buckets.push_back(&bucket);
  }
  if (view.padding) {
    pad(view, buckets);
  }
  return buckets;
}

std::unexpected<Error> too_many_buckets() {
  return fail(ErrorKind::invalid_argument, "the reply would have more than the limit of {} buckets",
              splitindex::SearchSpec().max_buckets);
}

std::vector<Row> rows_of(const AggregationView& view, const splitindex::Buckets& result) {
  const AggregationLevel& level = view.inner;
  const std::vector<const Bucket*> buckets = buckets_of(view, result);
  std::vector<Row> rows;
  rows.reserve(buckets.size());
  for (const Bucket* bucket : buckets) {
    rows.push_back({bucket, std::vector<Row::Added>(level.pipelines.size())});
  }
  for (std::size_t place = 0; place < level.pipelines.size(); ++place) {
    const Pipeline& pipeline = level.pipelines[place];
    if (pipeline.effect == Effect::summarize) {
      continue;
    }
    std::vector<Series> inputs;
    inputs.reserve(pipeline.inputs.size());
    for (const BucketsPath& path : pipeline.inputs) {
      inputs.push_back(read_input(level, rows, path, pipeline.gaps));
    }
    if (pipeline.effect == Effect::add_value) {
      add_values(pipeline, place, pipeline.compute(inputs), rows);
      continue;
    }
    std::vector<Row> kept;
    for (const std::size_t row : pipeline.effect == Effect::sort ? sorted_page(view, pipeline, inputs, rows)
                                                                 : selected(pipeline.compute(inputs))) {
      kept.push_back(std::move(rows[row]));
    }
    rows = std::move(kept);
  }
  return rows;
}

Summary summarize(const Pipeline& pipeline, const AggregationLevel& level,
                  std::span<const splitindex::AggregationResult> results) {
  const AggregationView& sibling = level.aggregations[pipeline.sibling];
  const std::vector<Row> rows = rows_of(sibling, std::get<splitindex::Buckets>(results[pipeline.sibling].value));
  const Series values = read_input(sibling.inner, rows, pipeline.inputs.front(), pipeline.gaps);
  Summary summary;
  splitindex::Stats& stats = summary.stats;
  for (const std::optional<double>& value : values) {
    if (value && !std::isnan(*value)) {
      stats.min = stats.count == 0 ? *value : std::min(stats.min, *value);
      stats.max = stats.count == 0 ? *value : std::max(stats.max, *value);
      stats.sum += *value;
      ++stats.count;
    }
  }
  for (std::size_t row = 0; row < rows.size() && (pipeline.statistic == "min" || pipeline.statistic == "max"); ++row) {
    if (values[row] == statistic_of(stats, pipeline.statistic)) {
      summary.extremes.push_back(rows[row].bucket);
    }
  }
  return summary;
}

}  // namespace millrace::query
