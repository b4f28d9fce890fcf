#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "splitindex/document/value.hpp"
#include "splitindex/query/hit.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

struct Aggregation;
struct AggregationResult;

/// A bucket for each value. Counts are exact. Ties go to the smaller key.
struct TermsAggregation {
  enum class OrderBy : std::uint8_t { count, key, child };

  std::size_t size = 10;
  std::uint64_t min_document_count = 1;  ///< At least 1.
  OrderBy order_by = OrderBy::count;
  bool descending = true;
  std::size_t child = 0;                                         ///< To order by a child: which one,
  std::function<double(const AggregationResult&)> measure = {};  ///< and what of it. NaN comes last.
  std::function<bool(const Value&)> includes = {};               ///< If set, other values count nowhere.
  bool by_pattern = false;  ///< Whether only strings count, each as its pattern: see `text/line_pattern.hpp`.
};

/// A bucket for each interval of numbers, in rising order. Dates count as milliseconds since 1970.
struct HistogramAggregation {
  double interval = 1;
  double offset = 0;
  std::uint64_t min_document_count = 0;  ///< These five are as in `DateHistogramAggregation`.
  std::optional<double> extend_from = std::nullopt;
  std::optional<double> extend_to = std::nullopt;
  std::optional<double> cut_before = std::nullopt;
  std::optional<double> cut_after = std::nullopt;
};

/// A bucket for each interval of time, in rising order. Numbers count as milliseconds since 1970.
struct DateHistogramAggregation {
  /// Intervals of one length, one of which starts at `origin`.
  struct Fixed {
    std::int64_t nanoseconds;  // A default here would take the default constructor from the variant below.
    Instant origin;
  };
  /// Intervals of any length, such as months or local days. Both functions are thread-safe.
  struct Calendar {
    std::function<Instant(Instant)> start_of;  ///< The start of the interval that holds an instant.
    std::function<Instant(Instant)> next;      ///< The start of the interval after the one that starts here.
  };

  std::variant<Fixed, Calendar> interval;
  std::uint64_t min_document_count = 0;  ///< Zero also gives the empty buckets between the first and the last.
  std::optional<Instant> extend_from;    ///< With a minimum of zero, the buckets reach at least this far.
  std::optional<Instant> extend_to;
  std::optional<Instant> cut_before = std::nullopt;  ///< No bucket lies beyond those that hold these.
  std::optional<Instant> cut_after = std::nullopt;
};

/// A bucket for each query, in order, even if it is empty; its key is its number. It takes no field. Ranges of values
/// are queries too.
struct FiltersAggregation {
  std::vector<Query> queries;
};

/// A bucket for each combination of the sources' keys that occurs. It takes no field.
struct TupleAggregation {
  struct Order {
    bool descending = false;
    bool has_missing_bucket = false;  ///< For documents with no value. Its key is nothing, and is the least.
  };

  std::vector<Aggregation> sources;  ///< Terms or histograms, of which only what makes their keys counts.
  std::vector<Order> orders;         ///< One for each source.
  TermsAggregation ranking;  ///< Keys are in the order of `orders`, or by `OrderBy::key` descending, its reverse.
  std::vector<std::optional<Value>> after = {};  ///< Unless it is empty, only later keys count.
};

/// The first documents. It takes no field.
struct TopHitsAggregation {
  std::size_t count = 3;
  std::vector<SortKey> sort;
};

/// For `relevance.hpp` alone: how many words the field has in the blocks that have a match.
struct WordCountAggregation {};

/// Count, sum, minimum and maximum of numbers. Dates count as milliseconds since 1970, booleans as 0 and 1. Here and in
/// histograms, a string that spells a number counts as that.
struct StatsAggregation {};

/// How many values of any type there are.
struct ValueCountAggregation {};

/// Over the same values as `StatsAggregation`. Exact up to 1,024 values, and within 0.4% of a true value beyond.
struct PercentilesAggregation {
  std::vector<double> percents;
};

/// Exact up to 3,000 distinct values, with a standard error of 0.8% beyond.
struct CardinalityAggregation {};

struct Aggregation {
  std::string field;
  std::variant<TermsAggregation, DateHistogramAggregation, StatsAggregation, ValueCountAggregation,
               PercentilesAggregation, CardinalityAggregation, HistogramAggregation, FiltersAggregation,
               TupleAggregation, TopHitsAggregation, WordCountAggregation>
      kind;
  std::vector<Aggregation> children;            ///< Only under the kinds that make buckets.
  std::optional<Value> missing = std::nullopt;  ///< What a document counts as if the field has no value that counts.
  bool by_address = false;                      ///< How terms are ordered by key; as in `SortKey`.
};

struct Bucket {
  Value key;
  std::uint64_t document_count = 0;
  std::vector<AggregationResult> children;      ///< One for each of the aggregation's children.
  std::vector<std::optional<Value>> keys = {};  ///< Of a tuple, in place of `key`.
};

struct Buckets {
  std::vector<Bucket> buckets;
  std::uint64_t other_document_count = 0;  ///< The sum of the counts of the terms left out.
};

/// `min` and `max` mean nothing while `count` is zero.
struct Stats {
  std::uint64_t count = 0;
  double sum = 0;
  double min = 0;
  double max = 0;
  bool of_dates = false;
  double sum_of_squares = 0;
};

struct Percentiles {
  std::vector<double> values;  ///< One for each percent, or none if there were no values.
};

/// The answer to a value count or a cardinality.
struct Count {
  std::uint64_t value = 0;
};

struct TopHits {
  std::uint64_t match_count = 0;
  std::vector<RankedHit> hits;
};

struct AggregationResult {
  std::variant<Buckets, Stats, Percentiles, Count, TopHits> value;
};

}  // namespace millrace::splitindex
