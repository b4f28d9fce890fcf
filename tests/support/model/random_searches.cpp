#include "support/model/random_searches.hpp"

#include <algorithm>

#include "support/model/naive_search.hpp"
#include "support/model/random_documents.hpp"
#include "support/model/random_scalars.hpp"

namespace millrace::model {
namespace {

using namespace splitindex;

constexpr std::int64_t hour = 3'600'000'000'000;

/// Intervals of unequal length: each day is cut at 05:00.
DateHistogramAggregation::Calendar uneven_calendar() {
  const auto into_day = [](Instant instant) { return (instant.nanoseconds % (24 * hour) + 24 * hour) % (24 * hour); };
  return {
      [=](Instant instant) {
        return Instant{instant.nanoseconds - into_day(instant) + (into_day(instant) < 5 * hour ? 0 : 5 * hour)};
      },
      [=](Instant start) { return Instant{start.nanoseconds + (into_day(start) == 0 ? 5 : 19) * hour}; },
  };
}

Aggregation random_date_histogram(Dice& dice) {
  const bool of_integers = dice.one_in(5);
  const std::int64_t middle = of_integers ? 0 : base_nanoseconds;
  const std::int64_t unit = of_integers ? hour / 3600 : hour;
  const auto least = dice.one_of<std::uint64_t>({0, 0, 1, 1, 3});
  const auto width = dice.one_of<std::int64_t>({least == 0 ? unit : unit / 3600, unit, 7 * unit});
  const Instant origin{dice.one_in(2) ? 0 : middle + dice.between(-unit, unit)};
  DateHistogramAggregation histogram{DateHistogramAggregation::Fixed{width, origin}, least, {}, {}};
  if (dice.one_in(4)) {
    histogram.interval = uneven_calendar();
  }
  if (dice.one_in(4)) {
    histogram.extend_from = Instant{middle - dice.between(0, 30) * unit};
    histogram.extend_to = Instant{middle + dice.between(0, 30) * unit};
  }
  return {std::string(of_integers ? integer_field : time_field), histogram, {}};
}

Aggregation random_histogram(Dice& dice) {
  if (!dice.one_in(3)) {
    return random_date_histogram(dice);
  }
  HistogramAggregation histogram{dice.one_of({250.0, 1000.0, 62.5}), dice.one_of({0.0, 0.0, -7.0}),
                                 dice.one_of<std::uint64_t>({0, 1, 2})};
  if (dice.one_in(4)) {
    histogram.extend_from = -3000;
    histogram.extend_to = 4000;
  }
  return {std::string(integer_field), histogram, {}, dice.one_in(4) ? std::optional<Value>(Number(5)) : std::nullopt};
}

TermsAggregation random_ranking(Dice& dice) {
  using enum TermsAggregation::OrderBy;
  return {dice.one_of<std::size_t>({1, 3, 10, 200}),
          dice.one_of<std::uint64_t>({1, 1, 1, 2, 20}),
          dice.one_of({count, count, count, key, child}),
          !dice.one_in(3),
          0,
          [](const AggregationResult& result) { return double(std::get<Count>(result.value).value); }};
}

std::vector<SortKey> random_sort(Dice& dice) {
  std::vector<SortKey> sort(dice.one_of({0, 1, 1, 2, 3}));
  for (SortKey& key : sort) {
    key = {dice.one_in(4) ? std::string(time_field) : random_field_name(dice), dice.one_in(2), dice.one_in(3)};
  }
  return sort;
}

std::optional<Value> random_value(Dice& dice, std::span<const Document> documents, const std::string& field) {
  const std::vector<Value> values = values_of(dice.pick(documents), dice.one_in(8) ? random_field_name(dice) : field);
  return values.empty() ? std::nullopt : std::optional(dice.pick(values));
}

Aggregation random_tuples(Dice& dice, std::span<const Document> documents) {
  TupleAggregation tuples{{}, {}, random_ranking(dice)};
  const bool has_start = tuples.ranking.order_by == TermsAggregation::OrderBy::key && !tuples.ranking.descending;
  for (std::size_t left = 1 + dice.below(3); left > 0; --left) {
    tuples.sources.push_back(dice.one_in(4) ? random_histogram(dice) : Aggregation{random_field_name(dice), {}, {}});
    tuples.sources.back().missing.reset();
    tuples.orders.push_back({dice.one_in(3), dice.one_in(2)});
    if (has_start) {
      tuples.after.push_back(random_value(dice, documents, tuples.sources.back().field));
    }
  }
  return {{}, tuples, {}};
}

Aggregation random_bucketing(Dice& dice, std::span<const Document> documents) {
  switch (dice.below(8)) {
    case 0:
    case 1:
      return random_histogram(dice);
    case 2:
      return random_tuples(dice, documents);
    case 3: {
      FiltersAggregation filters{std::vector<Query>(1 + dice.below(3))};
      std::ranges::generate(filters.queries, [&] { return random_query(dice, documents); });
      return {{}, filters, {}};
    }
    default:
      TermsAggregation terms = random_ranking(dice);
      if (dice.one_in(8)) {
        terms.includes = [least = random_value(dice, documents, random_field_name(dice))](const Value& key) {
          return key >= least;
        };
      }
      return {random_field_name(dice), terms, {}};
  }
}

std::vector<Aggregation> random_aggregations(Dice& dice, std::span<const Document> documents, int depth) {
  std::vector<Aggregation> aggregations(dice.below(3));
  for (Aggregation& aggregation : aggregations) {
    if (depth > 0 && !dice.one_in(3)) {
      aggregation = random_bucketing(dice, documents);
      aggregation.children = random_aggregations(dice, documents, depth - 1);
      // Whatever is ordered by a child is ordered by this one.
      aggregation.children.insert(aggregation.children.begin(), {random_field_name(dice), ValueCountAggregation{}, {}});
    } else {
      aggregation.field = random_field_name(dice);
      aggregation.kind = dice.one_of<decltype(Aggregation::kind)>(
          {StatsAggregation{}, ValueCountAggregation{}, PercentilesAggregation{{0, 1, 50, 99.9, 100}},
           CardinalityAggregation{}, TopHitsAggregation{dice.below(4), random_sort(dice)}});
    }
    const bool is_histogram = std::holds_alternative<HistogramAggregation>(aggregation.kind) ||
                              std::holds_alternative<DateHistogramAggregation>(aggregation.kind);
    if (!is_histogram && dice.one_in(6)) {
      aggregation.missing = random_value(dice, documents, aggregation.field);
    }
  }
  return aggregations;
}

}  // namespace

SearchSpec random_search(Dice& dice, std::span<const Document> documents) {
  SearchSpec spec;
  spec.query = dice.one_in(8) ? Query{MatchAll{}} : random_query(dice, documents);
  spec.count = !dice.one_in(4);
  spec.hit_count = dice.one_of({0, 1, 10, 10, 100, 300});
  spec.sort = random_sort(dice);
  if (dice.one_in(3)) {
    spec.after.emplace();
    for (const SortKey& key : spec.sort) {
      spec.after->sort_values.push_back(random_value(dice, documents, key.field));
    }
    spec.after->first_tied_id = dice.one_in(4) ? std::nullopt : std::optional(dice.pick(documents).id);
  }
  if (dice.one_in(2)) {
    spec.aggregations = random_aggregations(dice, documents, dice.one_of({1, 2, 2, 3}));
  }
  if (dice.one_in(20)) {
    spec.max_buckets = dice.below(40);
  }
  return spec;
}

}  // namespace millrace::model
