#include "support/model/naive_buckets.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/overloaded.hpp"

namespace millrace::model {
namespace {

using namespace splitindex;

using Keys = std::vector<std::optional<Value>>;
using Groups = std::map<Keys, Selection>;

DateHistogramAggregation::Calendar calendar_of(const DateHistogramAggregation& histogram) {
  const auto* fixed = std::get_if<DateHistogramAggregation::Fixed>(&histogram.interval);
  if (fixed == nullptr) {
    return std::get<DateHistogramAggregation::Calendar>(histogram.interval);
  }
  const std::int64_t width = fixed->nanoseconds;
  return {[=](Instant instant) {
            const std::int64_t distance = instant.nanoseconds - fixed->origin.nanoseconds;
            return Instant{instant.nanoseconds - (distance % width + width) % width};
          },
          [=](Instant start) { return Instant{start.nanoseconds + width}; }};
}

double step_of(const HistogramAggregation& histogram, double number) {
  return std::floor((number - histogram.offset) / histogram.interval);
}

Value start_of(const HistogramAggregation& histogram, double step) {
  return Number(step * histogram.interval + histogram.offset);
}

Value key_of(const Aggregation& aggregation, const Value& value) {
  if (const auto* times = std::get_if<DateHistogramAggregation>(&aggregation.kind)) {
    const auto* instant = std::get_if<Instant>(&value);
    return calendar_of(*times).start_of(instant != nullptr ? *instant
                                                           : Instant{std::llround(std::get<Number>(value) * 1e6L)});
  }
  if (const auto* numbers = std::get_if<HistogramAggregation>(&aggregation.kind)) {
    return start_of(*numbers, step_of(*numbers, double(std::get<Number>(value))));
  }
  return value;
}

Groups group(std::span<const Aggregation> sources, std::span<const TupleAggregation::Order> orders,
             const Selection& documents) {
  Groups groups;
  for (const Document* document : documents) {
    std::vector<Keys> tuples{{}};
    for (std::size_t level = 0; level < sources.size(); ++level) {
      Keys keys;
      for (const Value& value : counted_values(sources[level], *document)) {
        keys.emplace_back(key_of(sources[level], value));
      }
      keys.resize(keys.empty() && !orders.empty() && orders[level].has_missing_bucket ? 1 : keys.size());
      for (const Keys& start : std::exchange(tuples, {})) {
        for (const std::optional<Value>& key : keys) {
          tuples.emplace_back(start).push_back(key);
        }
      }
    }
    for (const Keys& tuple : tuples) {
      if (Selection& members = groups[tuple]; members.empty() || members.back() != document) {
        members.push_back(document);
      }
    }
  }
  return groups;
}

std::vector<NaiveBucket> listed(const Groups& groups, std::size_t least_count = 0) {
  std::vector<NaiveBucket> buckets;
  for (const auto& [keys, members] : groups) {
    if (members.size() >= least_count) {
      buckets.push_back({keys, members});
    }
  }
  return buckets;
}

/// The buckets come in the order of their keys.
NaiveBuckets ranked(std::vector<NaiveBucket> buckets, const TermsAggregation& terms, const Aggregation& aggregation) {
  using enum TermsAggregation::OrderBy;
  if (terms.order_by != key) {
    std::ranges::stable_sort(buckets, {}, [&](const NaiveBucket& bucket) {
      std::int64_t measure = 0;
      for (const Document* document : bucket.documents) {
        measure +=
            terms.order_by == count ? 1 : std::ssize(counted_values(aggregation.children[terms.child], *document));
      }
      return terms.descending ? -measure : measure;
    });
  } else if (terms.descending) {
    std::ranges::reverse(buckets);
  }
  NaiveBuckets result;
  for (NaiveBucket& bucket : buckets) {
    if (terms.includes && !terms.includes(*bucket.keys.front())) {
      continue;
    }
    if (result.buckets.size() < terms.size && bucket.documents.size() >= terms.min_document_count) {
      result.buckets.push_back(std::move(bucket));
    } else {
      result.other_document_count += bucket.documents.size();
    }
  }
  return result;
}

NaiveBuckets tuple_buckets(const TupleAggregation& tuples, const Aggregation& aggregation, const Selection& documents) {
  const auto comes_first = [&](const Keys& left, const Keys& right) {
    const auto level = std::size_t(std::ranges::mismatch(left, right).in1 - left.begin());
    return level < left.size() && (left[level] < right[level]) != tuples.orders[level].descending;
  };
  std::vector<NaiveBucket> buckets = listed(group(tuples.sources, tuples.orders, documents));
  std::ranges::sort(buckets, comes_first, &NaiveBucket::keys);
  std::erase_if(buckets, [&](const NaiveBucket& bucket) {
    return !tuples.after.empty() && !comes_first(tuples.after, bucket.keys);
  });
  NaiveBuckets result = ranked(std::move(buckets), tuples.ranking, aggregation);
  result.other_document_count *= tuples.ranking.order_by == TermsAggregation::OrderBy::key ? 0 : 1;
  return result;
}

template <class Histogram, class Next>
NaiveBuckets histogram_buckets(const Histogram& histogram, const Aggregation& aggregation, const Selection& documents,
                               Next next) {
  Groups groups = group({&aggregation, 1}, {}, documents);
  if (histogram.min_document_count == 0) {
    for (const auto& reach : {histogram.extend_from, histogram.extend_to}) {
      if (reach) {
        groups.try_emplace({key_of(aggregation, Overloaded{[](double number) -> Value { return Number(number); },
                                                           [](Instant instant) -> Value { return instant; }}(*reach))});
      }
    }
    for (auto bucket = groups.begin(); bucket != groups.end() && std::next(bucket) != groups.end(); ++bucket) {
      groups.try_emplace({next(*bucket->first.front())});
    }
  }
  return {listed(groups, histogram.min_document_count)};
}

}  // namespace

std::vector<Value> counted_values(const Aggregation& aggregation, const Document& document) {
  const auto counts = [&](const Value& value) {
    const bool is_text = std::holds_alternative<std::string>(value);
    const bool is_ordered = !is_text && !std::holds_alternative<bool>(value);
    return std::visit(Overloaded{[&](const StatsAggregation& /*kind*/) { return !is_text; },
                                 [&](const PercentilesAggregation& /*kind*/) { return !is_text; },
                                 [&](const DateHistogramAggregation& /*kind*/) { return is_ordered; },
                                 [&](const HistogramAggregation& /*kind*/) { return is_ordered; },
                                 [](const auto& /*kind*/) { return true; }},
                      aggregation.kind);
  };
  std::vector<Value> values = values_of(document, aggregation.field);
  for (Value& value : values) {
    const auto* text = std::get_if<std::string>(&value);
    const std::optional<Number> spelled = text != nullptr && !counts(value) ? parse_number(*text) : std::nullopt;
    if (spelled && std::isfinite(double(*spelled))) {
      value = *spelled;
    }
  }
  std::erase_if(values, std::not_fn(counts));
  if (values.empty() && aggregation.missing && counts(*aggregation.missing)) {
    values.push_back(*aggregation.missing);
  }
  return values;
}

NaiveBuckets buckets_of(const Aggregation& aggregation, const Selection& documents) {
  return std::visit(Overloaded{
                        [&](const TermsAggregation& terms) {
                          return ranked(listed(group({&aggregation, 1}, {}, documents)), terms, aggregation);
                        },
                        [&](const TupleAggregation& tuples) { return tuple_buckets(tuples, aggregation, documents); },
                        [&](const DateHistogramAggregation& times) {
                          return histogram_buckets(times, aggregation, documents, [&](const Value& start) -> Value {
                            return calendar_of(times).next(std::get<Instant>(start));
                          });
                        },
                        [&](const HistogramAggregation& numbers) {
                          return histogram_buckets(numbers, aggregation, documents, [&](const Value& start) {
                            return start_of(numbers,
                                            step_of(numbers, double(std::get<Number>(start)) + numbers.interval * 1.5));
                          });
                        },
                        [&](const FiltersAggregation& filters) {
                          NaiveBuckets result;
                          for (const Query& query : filters.queries) {
                            result.buckets.push_back({{Number(result.buckets.size())}, matching(query, documents)});
                          }
                          return result;
                        },
                        [](const auto& /*metric*/) { return NaiveBuckets{}; },
                    },
                    aggregation.kind);
}

}  // namespace millrace::model
