#include "search/survey.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "splitindex/query/relevance.hpp"
#include "splitindex/search/reduce.hpp"

namespace millrace::search {
namespace {

using namespace splitindex;

bool sorts_by_score(const std::vector<SortKey>& keys) {
  return std::ranges::any_of(keys, [](const SortKey& key) { return key.field == score_field; });
}

bool any_sorts_by_score(const std::vector<Aggregation>& aggregations) {
  return std::ranges::any_of(aggregations, [](const Aggregation& aggregation) {
    const auto* top = std::get_if<TopHitsAggregation>(&aggregation.kind);
    return top != nullptr ? sorts_by_score(top->sort) : any_sorts_by_score(aggregation.children);
  });
}

/// Whether the metadata says that the field holds nothing but dates.
bool holds_only_dates(const metastore::IndexSnapshot& snapshot, const std::string& field) {
  const auto has_bounds = [&field](const auto& split) {
    return std::ranges::contains(split.time_bounds, field, &TimeBounds::field);
  };
  return std::ranges::all_of(*snapshot.splits, has_bounds) && std::ranges::all_of(snapshot.runs, has_bounds) &&
         std::ranges::all_of(snapshot.remote_runs, has_bounds);
}

Instant from_millis(const Value& millis) {
  constexpr Number most = 9e18L;
  return {std::llround(std::clamp(std::get<Number>(millis) * 1'000'000, -most, most))};
}

/// Counts the documents that have numbers in the field, and those that have dates.
Aggregation census_of(const std::string& field) {
  return {{}, FiltersAggregation{{{NumberRange{field, {}}}, {DateRange{field, {}}}}}, {}};
}

/// A field with neither numbers nor dates gave the number for a boolean.
Value retyped(const Value& number, const std::vector<Bucket>& census) {
  if (census[0].document_count > 0) {
    return number;
  }
  if (census[1].document_count > 0) {
    return from_millis(number);
  }
  return number == Value(0.0L) || number == Value(1.0L) ? Value(number == Value(1.0L)) : number;
}

}  // namespace

Survey::Survey(SpecPointer spec, bool position_is_untyped, const metastore::IndexSnapshot& snapshot)
    : real_(std::move(spec)) {
  SearchSpec survey{.query = {}, .count = false, .sort = {}, .aggregations = {}};
  if (position_is_untyped && real_->after) {
    auto typed = std::make_shared<SearchSpec>(*real_);
    for (std::size_t key = 0; key < typed->sort.size(); ++key) {
      std::optional<Value>& value = typed->after->sort_values[key];
      const std::string& field = typed->sort[key].field;
      if (!value || !std::holds_alternative<Number>(*value) || field == score_field) {
        continue;
      }
      if (holds_only_dates(snapshot, field)) {
        value = from_millis(*value);
      } else {
        untyped_keys_.push_back(key);
        survey.aggregations.push_back(census_of(field));
      }
    }
    real_ = std::move(typed);
  }
  if (sorts_by_score(real_->sort) || any_sorts_by_score(real_->aggregations)) {
    std::ranges::move(statistics_for(real_->query), std::back_inserter(survey.aggregations));
  }
  if (!survey.aggregations.empty()) {
    survey_ = std::make_shared<const SearchSpec>(std::move(survey));
  }
}

Result<SpecPointer> Survey::conclude(IndexFindings findings) const {
  const SearchOutcome outcome = TRY(reduce(*survey_, {&findings.leaves, 1}));
  auto real = std::make_shared<SearchSpec>(*real_);
  std::span<const AggregationResult> results = outcome.aggregations;
  for (const std::size_t key : untyped_keys_) {
    std::optional<Value>& value = real->after->sort_values[key];
    value = retyped(*value, std::get<Buckets>(results.front().value).buckets);
    results = results.subspan(1);
  }
  if (!results.empty()) {
    apply_statistics(results, real->query);
  }
  return real;
}

}  // namespace millrace::search
