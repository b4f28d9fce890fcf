#include "support/model/expectation.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/overloaded.hpp"
#include "support/model/description.hpp"
#include "support/model/naive_buckets.hpp"
#include "support/model/text.hpp"

namespace millrace::model {
namespace {

using namespace splitindex;

/// The values that stats and percentiles see, in rising order.
std::vector<double> measures_of(const std::vector<Value>& values) {
  std::vector<double> measures;
  for (const Value& value : values) {
    std::visit(Overloaded{
                   [&](bool truth) { measures.push_back(truth ? 1 : 0); },
                   [&](Number number) { measures.push_back(double(number)); },
                   [&](Instant instant) { measures.push_back(double(instant.nanoseconds / 1e6L)); },
                   [](const std::string& /*text*/) {},
               },
               value);
  }
  std::ranges::sort(measures);
  return measures;
}

void require_between(double actual, double low, double high, double relative_error) {
  REQUIRE(actual >= low - std::abs(low) * relative_error);
  REQUIRE(actual <= high + std::abs(high) * relative_error);
}

void require_stats(const Stats& actual, const std::vector<Value>& values) {
  const std::vector<double> measures = measures_of(values);
  REQUIRE(actual.count == measures.size());
  long double sum = 0;
  long double magnitude = 0;
  for (const double measure : measures) {
    sum += measure;
    magnitude += std::abs(measure);
  }
  const bool may_overflow = magnitude > std::numeric_limits<double>::max();
  REQUIRE((may_overflow || std::abs(actual.sum - sum) <= magnitude * 1e-11));
  if (measures.empty()) {
    return;
  }
  require_between(actual.min, measures.front(), measures.front(), 1e-15);
  require_between(actual.max, measures.back(), measures.back(), 1e-15);
  const std::size_t dates =
      std::ranges::count_if(values, [](const Value& value) { return std::holds_alternative<Instant>(value); });
  if (dates == 0 || dates == measures.size()) {
    REQUIRE(actual.of_dates == (dates > 0));
  }
}

/// A percentile may lie anywhere between the two values around its rank.
void require_percentiles(const Percentiles& actual, const std::vector<double>& percents,
                         const std::vector<double>& measures) {
  REQUIRE(actual.values.size() == (measures.empty() ? 0 : percents.size()));
  for (std::size_t place = 0; place < actual.values.size(); ++place) {
    CAPTURE(percents[place]);
    const double rank = percents[place] / 100 * double(measures.size() - 1);
    require_between(actual.values[place], measures[std::size_t(std::floor(rank))],
                    measures[std::size_t(std::ceil(rank))], measures.size() <= 1024 ? 1e-15 : 0.004);
  }
}

void require_cardinality(Count actual, const std::vector<Value>& values) {
  const auto distinct = double(std::set(values.begin(), values.end()).size());
  require_between(double(actual.value), distinct, distinct, distinct <= 3000 ? 0 : 5 * 0.008);
}

void require_top_hits(const TopHits& actual, const TopHitsAggregation& kind, const Selection& documents) {
  const std::vector<SortedDocument> expected = first_hits(kind.sort, kind.count, documents);
  REQUIRE(actual.match_count == documents.size());
  REQUIRE(actual.hits.size() == expected.size());
  for (std::size_t rank = 0; rank < expected.size(); ++rank) {
    REQUIRE(actual.hits[rank].index == expected[rank].document->index);
    REQUIRE(to_string(actual.hits[rank].hit.id) == to_string(expected[rank].document->id));
  }
}

void require_results(const std::vector<AggregationResult>& actual, const std::vector<Aggregation>& aggregations,
                     const Selection& documents);

void require_buckets(const Buckets& actual, const Aggregation& aggregation, const Selection& documents) {
  const NaiveBuckets expected = buckets_of(aggregation, documents);
  REQUIRE(actual.buckets.size() == expected.buckets.size());
  for (std::size_t place = 0; place < expected.buckets.size(); ++place) {
    const Bucket& bucket = actual.buckets[place];
    const auto keys = bucket.keys.empty() ? std::vector{std::optional(bucket.key)} : bucket.keys;
    INFO("bucket ", place, ", ", describe(keys.back()));
    REQUIRE_MESSAGE((keys == expected.buckets[place].keys), "expected ", describe(expected.buckets[place].keys.back()));
    REQUIRE(bucket.document_count == expected.buckets[place].documents.size());
    require_results(bucket.children, aggregation.children, expected.buckets[place].documents);
  }
  REQUIRE(actual.other_document_count == expected.other_document_count);
}

void require_result(const AggregationResult& actual, const Aggregation& aggregation, const Selection& documents) {
  INFO(describe(aggregation));
  const auto values = [&] {
    std::vector<Value> all;
    for (const Document* document : documents) {
      std::ranges::move(counted_values(aggregation, *document), std::back_inserter(all));
    }
    return all;
  };
  std::visit(
      Overloaded{
          [&](StatsAggregation /*kind*/) { require_stats(std::get<Stats>(actual.value), values()); },
          [&](ValueCountAggregation /*kind*/) { REQUIRE(std::get<Count>(actual.value).value == values().size()); },
          [&](CardinalityAggregation /*kind*/) { require_cardinality(std::get<Count>(actual.value), values()); },
          [&](const PercentilesAggregation& kind) {
            require_percentiles(std::get<Percentiles>(actual.value), kind.percents, measures_of(values()));
          },
          [&](const TopHitsAggregation& kind) { require_top_hits(std::get<TopHits>(actual.value), kind, documents); },
          [&](const auto& /*bucketed*/) { require_buckets(std::get<Buckets>(actual.value), aggregation, documents); },
      },
      aggregation.kind);
}

void require_results(const std::vector<AggregationResult>& actual, const std::vector<Aggregation>& aggregations,
                     const Selection& documents) {
  REQUIRE(actual.size() == aggregations.size());
  for (std::size_t place = 0; place < actual.size(); ++place) {
    require_result(actual[place], aggregations[place], documents);
  }
}

std::size_t count_buckets(const std::vector<Aggregation>& aggregations, const Selection& documents) {
  std::size_t count = 0;
  for (const Aggregation& aggregation : aggregations) {
    for (const NaiveBucket& bucket : buckets_of(aggregation, documents).buckets) {
      count += 1 + count_buckets(aggregation.children, bucket.documents);
    }
  }
  return count;
}

void require_hit(const RankedHit& actual, const splitindex::Document& fetched, const SortedDocument& expected) {
  const Document& document = *expected.document;
  if (fetched.source != document.json) {
    REQUIRE(normal_form(fetched.source) == normal_form(document.json));
  }
  REQUIRE(actual.index == document.index);
  REQUIRE(to_string(actual.hit.id) == to_string(document.id));
  REQUIRE(fetched.id == (document.own_id.empty() ? to_string(document.id) : document.own_id));
  REQUIRE(actual.hit.sort_values.size() == expected.sort_values.size());
  for (std::size_t key = 0; key < expected.sort_values.size(); ++key) {
    REQUIRE(describe(actual.hit.sort_values[key]) == describe(expected.sort_values[key]));
  }
}

/// Takes one escape, less its backslash, off the front, and gives its UTF-16 code unit.
unsigned take_escape(std::string_view& json) {
  constexpr std::string_view letters = "\"\\/bfnrt";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  const std::string_view escape = json.substr(0, json.front() == 'u' ? 5 : 1);
  json.remove_prefix(escape.size());
  return escape.size() == 1 ? meanings.at(letters.find(escape))
                            : std::stoul(std::string(escape.substr(1)), nullptr, 16);
}

}  // namespace

std::string normal_form(std::string_view json) {
  std::string normal;
  bool in_string = false;
  while (!json.empty()) {
    const char byte = json.front();
    json.remove_prefix(1);
    if (byte == '\\') {
      char32_t character = take_escape(json);
      if (character >= 0xD800 && character < 0xDC00) {
        json.remove_prefix(1);
        character = 0x10000 + ((character - 0xD800) << 10) + (take_escape(json) - 0xDC00);
      }
      const std::string quoted = quote(to_utf8({&character, 1}));
      normal += quoted.substr(1, quoted.size() - 2);
    } else if (in_string || !std::string_view(" \t\r\n").contains(byte)) {
      normal += byte;
      in_string = in_string != (byte == '"');
    }
  }
  return normal;
}

Expectation::Expectation(const SearchSpec& spec, std::span<const Document> documents)
    : spec_(spec),
      matches_(matching(spec.query, documents)),
      hits_(first_hits(spec.sort, spec.hit_count, matches_, spec.after)),
      bucket_count_(count_buckets(spec.aggregations, matches_)) {}

void Expectation::require_met_by(const Result<testing::Answer>& answer) const {
  INFO(describe(spec_));
  if (bucket_count_ > spec_.max_buckets) {
    REQUIRE_FALSE(answer.has_value());
    REQUIRE(answer.error().kind == ErrorKind::too_large);
    return;
  }
  REQUIRE_MESSAGE(answer.has_value(), answer.error().message);
  const SearchOutcome& outcome = answer->outcome;
  if (spec_.count) {
    REQUIRE(outcome.match_count == matches_.size());
  }
  REQUIRE(outcome.hits.size() == hits_.size());
  for (std::size_t rank = 0; rank < hits_.size(); ++rank) {
    CAPTURE(rank);
    require_hit(outcome.hits[rank], answer->documents[rank], hits_[rank]);
  }
  require_results(outcome.aggregations, spec_.aggregations, matches_);
}

}  // namespace millrace::model
