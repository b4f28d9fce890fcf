#include "support/model/random_searches.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/overloaded.hpp"
#include "support/model/random_documents.hpp"
#include "support/model/random_scalars.hpp"
#include "support/model/text.hpp"

namespace millrace::model {
namespace {

using namespace splitindex;

constexpr std::int64_t hour = 3'600'000'000'000;

std::string random_field_name(Dice& dice) {
  const std::string name(dice.one_in(20) ? dice.one_of({"absent", "host"}) : dice.pick(field_names));
  return dice.one_in(15) ? name + ".keyword" : name;
}

class QueryMaker {
 public:
  QueryMaker(Dice& dice, std::span<const Document> documents) : dice_(dice), documents_(documents) {}

  Query query(int depth) {
    if (depth == 0 || dice_.one_in(2)) {
      return leaf();
    }
    Boolean boolean{clauses(depth, 2), clauses(depth, 1), clauses(depth, 3), 0};
    boolean.minimum_should_match = dice_.below(boolean.should.size() + (dice_.one_in(10) ? 2 : 1));
    return {boolean};
  }

 private:
  std::vector<Query> clauses(int depth, std::size_t most) {
    std::vector<Query> queries(dice_.below(most + 1));
    std::ranges::generate(queries, [&] { return query(depth - 1); });
    return queries;
  }

  Query leaf() {
    const Document& document = dice_.pick(documents_);
    if (document.fields.empty() || dice_.one_in(15)) {
      return dice_.one_of<Query>({{MatchAll{}}, {MatchNone{}}, {Exists{random_field_name(dice_)}}});
    }
    const Field& sample = dice_.pick(document.fields);
    const std::string field = dice_.one_in(8)    ? std::string(every_field)
                              : dice_.one_in(10) ? random_field_name(dice_)
                                                 : sample.path;
    if (dice_.one_in(15)) {
      return {Exists{field}};
    }
    const Scalar& scalar = sample.scalar;
    const Scalar& other = another_like(sample);
    if (scalar.is_text() && dice_.one_in(3) && spelled_number(scalar.text)) {
      const Number number = *spelled_number(scalar.text);
      return {NumberRange{field, interval(number, spelled_number(other.text).value_or(number)), !dice_.one_in(5)}};
    }
    return std::visit(
        Overloaded{
            [&](bool value) -> Query { return {BooleanEquals{field, value}}; },
            [&](Number number) -> Query {
              const Number nudge = dice_.one_in(5) ? dice_.one_of({-1.0, -0.5, 0.001, 1.0}) : 0;
              return {NumberRange{field, interval(number + nudge, std::get<Number>(other.value)), dice_.one_in(3)}};
            },
            [&](Instant instant) -> Query {
              instant.nanoseconds += dice_.one_in(3) ? dice_.between(-1, 1) : 0;
              return dice_.one_in(4) ? text_leaf(field, scalar, other)
                                     : Query{DateRange{field, interval(instant, std::get<Instant>(other.value))}};
            },
            [&](const std::string& /*text*/) { return text_leaf(field, scalar, other); },
        },
        scalar.value);
  }

  /// A value of the same field and type, or failing that the sample itself.
  const Scalar& another_like(const Field& sample) {
    for (int attempt = 0; attempt < 20; ++attempt) {
      for (const Field& field : dice_.pick(documents_).fields) {
        if (field.path == sample.path && field.scalar.value.index() == sample.scalar.value.index()) {
          return field.scalar;
        }
      }
    }
    return sample.scalar;
  }

  template <class T>
  Interval<T> interval(const T& one, const T& other) {
    if (dice_.one_in(4)) {
      return Interval<T>::only(one);
    }
    Interval<T> result{Bound<T>{std::min(one, other), dice_.one_in(2)},
                       Bound<T>{std::max(one, other), dice_.one_in(2)}};
    if (dice_.one_in(20)) {
      std::swap(result.lower, result.upper);
    }
    for (auto* end : {&result.lower, &result.upper}) {
      if (dice_.one_in(4)) {
        end->reset();
      }
    }
    return result;
  }

  Query text_leaf(const std::string& field, const Scalar& scalar, const Scalar& other) {
    switch (dice_.below(8)) {
      case 0:
      case 1:
        return {TextEquals{field, dice_.one_in(4) ? near_miss(scalar.text) : scalar.text}};
      case 2:
        return {TextRange{field, interval(dice_.one_in(2) ? near_miss(scalar.text) : scalar.text, other.text)}};
      case 3:
      case 4:
      case 5:
        return {phrase(field, scalar.words, other.words)};
      default:
        return {pattern(field, scalar)};
    }
  }

  std::string near_miss(const std::string& text) {
    const std::u32string characters = to_characters(text);
    return dice_.one_of<std::string>(
        {lower_case(text), "0" + text, text + "0", to_utf8(characters.substr(0, dice_.below(characters.size() + 1)))});
  }

  Phrase phrase(const std::string& field, const std::vector<std::string>& words,
                const std::vector<std::string>& others) {
    if (words.empty()) {
      return {field, {}};
    }
    const std::size_t first = dice_.below(words.size());
    const std::size_t last = std::min(words.size(), first + dice_.one_of({1, 1, 2, 3, 6}));
    Phrase result{field, {words.begin() + first, words.begin() + last}};
    if (dice_.one_in(8)) {
      dice_.shuffle(result.words);
    } else if (dice_.one_in(8) && !others.empty()) {
      result.words.back() = dice_.pick(others);
    } else if (dice_.one_in(8)) {
      result.words = split_words(near_miss(result.words.front()));
    }
    return result;
  }

  TextPattern pattern(const std::string& field, const Scalar& scalar) {
    using enum TextPattern::Syntax;
    TextPattern result{field, dice_.one_of({prefix, wildcard, regexp}), "", {}, dice_.one_in(3)};
    std::string text = result.case_insensitive && dice_.one_in(2) ? lower_case(scalar.text) : scalar.text;
    if (!scalar.words.empty() && dice_.one_in(2)) {
      result.scope = TextPattern::Scope::any_word;
      text = dice_.pick(scalar.words);
    }
    const std::u32string characters = to_characters(text);
    result.pattern = result.syntax == prefix ? to_utf8(characters.substr(0, dice_.below(characters.size() + 1)))
                                             : blurred(characters, result.syntax == regexp);
    if (result.syntax == regexp) {
      result.pattern = "(?s)" + result.pattern + (dice_.one_in(4) ? "|[0-9]+(ms)?" : "");
    }
    return result;
  }

  /// A pattern that keeps one or two stretches of the text, and has wildcards for the rest and for some characters.
  std::string blurred(const std::u32string& text, bool as_regexp) {
    const auto random_place = [&] {
      return dice_.one_in(3) ? text.size() * dice_.below(2) : dice_.below(text.size() + 1);
    };
    std::vector<std::size_t> cuts(dice_.one_of({2, 2, 4}));
    std::ranges::generate(cuts, random_place);
    std::ranges::sort(cuts);
    std::string result;
    bool in_run = false;
    for (std::size_t place = 0; place < text.size(); ++place) {
      const bool kept = (std::ranges::upper_bound(cuts, place) - cuts.begin()) % 2 == 1;
      const std::string character = to_utf8(text.substr(place, 1));
      if (kept && dice_.one_in(12)) {
        result += as_regexp ? "." : "?";
      } else if (kept && as_regexp) {
        result += RE2::QuoteMeta(character);
      } else if (kept) {
        result += character.find_first_of("*?\\") == 0 ? "\\" + character : character;
      } else if (!in_run) {
        result += as_regexp ? ".*" : "*";
      }
      in_run = !kept;
    }
    return result;
  }

  Dice& dice_;
  std::span<const Document> documents_;
};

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

Aggregation random_histogram(Dice& dice) {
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

Aggregation random_terms(Dice& dice) {
  using enum TermsAggregation::OrderBy;
  const TermsAggregation terms{dice.one_of<std::size_t>({1, 3, 10, 200}), dice.one_of<std::uint64_t>({1, 1, 1, 2, 20}),
                               dice.one_of({count, count, key}), !dice.one_in(3)};
  return {random_field_name(dice), terms, {}};
}

std::vector<Aggregation> random_aggregations(Dice& dice, int depth) {
  std::vector<Aggregation> aggregations(dice.below(3));
  for (Aggregation& aggregation : aggregations) {
    if (depth > 0 && !dice.one_in(3)) {
      aggregation = dice.one_in(3) ? random_histogram(dice) : random_terms(dice);
      aggregation.children = random_aggregations(dice, depth - 1);
    } else {
      aggregation.field = random_field_name(dice);
      aggregation.kind = dice.one_of<decltype(Aggregation::kind)>({StatsAggregation{}, ValueCountAggregation{},
                                                                   PercentilesAggregation{{0, 1, 50, 99.9, 100}},
                                                                   CardinalityAggregation{}});
    }
  }
  return aggregations;
}

}  // namespace

Query random_query(Dice& dice, std::span<const Document> documents) {
  return QueryMaker(dice, documents).query(int(dice.below(4)));
}

SearchSpec random_search(Dice& dice, std::span<const Document> documents) {
  SearchSpec spec;
  spec.query = dice.one_in(8) ? Query{MatchAll{}} : random_query(dice, documents);
  spec.count = !dice.one_in(4);
  spec.hit_count = dice.one_of({0, 1, 10, 10, 100});
  spec.sort.resize(dice.one_of({0, 1, 1, 2, 3}));
  for (SortKey& key : spec.sort) {
    key = {dice.one_in(4) ? std::string(time_field) : random_field_name(dice), dice.one_in(2), dice.one_in(3)};
  }
  if (dice.one_in(2)) {
    spec.aggregations = random_aggregations(dice, dice.one_of({1, 2, 2, 3}));
  }
  if (dice.one_in(20)) {
    spec.max_buckets = dice.below(40);
  }
  return spec;
}

}  // namespace millrace::model
