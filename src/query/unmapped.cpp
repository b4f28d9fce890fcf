#include "query/unmapped.hpp"

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <functional>
#include <utility>

namespace millrace::query {
namespace {

using splitindex::Bound;
using splitindex::Instant;
using splitindex::Interval;
using splitindex::Number;
using splitindex::Query;
using splitindex::TextPattern;

bool is_text(std::string_view field) {
  return field == "message";
}

/// A year, or a year and month, is too slight a likeness to make a term a date.
std::optional<DateSpan> spelled_date(std::string_view text) {
  return text.size() < std::string_view("yyyy-mm-dd").size() ? std::nullopt : read_iso_date(text, {});
}

/// The questions to the types other than text.
std::vector<Query> typed_equals(const std::string& field, const std::string& text) {
  std::vector<Query> leaves;
  std::optional<DateSpan> date = spelled_date(text);
  if (text == "true" || text == "false") {
    leaves.push_back({splitindex::BooleanEquals{field, text == "true"}});
  } else if (const std::optional<Number> number = splitindex::parse_number(text)) {
    leaves.push_back({splitindex::NumberRange{field, Interval<Number>::only(*number)}});
    date = read_epoch_millis(text);
  }
  if (date && !is_keyword(field)) {
    const Interval<Instant> span{Bound<Instant>{to_instant(date->first)}, Bound<Instant>{to_instant(date->last)}};
    leaves.push_back({splitindex::DateRange{field, span}});
  }
  return leaves;
}

Query or_typed(Query of_text, const std::string& field, const std::string& text) {
  std::vector<Query> leaves = typed_equals(field, text);
  leaves.push_back(std::move(of_text));
  return any_of(std::move(leaves));
}

/// One end of a range, as each type that it can be.
struct End {
  std::string text;
  std::optional<Number> number;
  std::optional<absl::Time> time;

  [[nodiscard]] std::optional<Number> number_or_millis() const {
    if (number || !time) {
      return number;
    }
    const std::int64_t millis = absl::ToUnixMillis(*time);
    return static_cast<Number>(millis) + absl::ToDoubleMilliseconds(*time - absl::FromUnixMillis(millis));
  }
};

Result<std::optional<Bound<End>>> read_end(const std::optional<Bound<const Json*>>& bound, bool is_upper,
                                           const DateDialect& dates) {
  if (!bound) {
    return std::nullopt;
  }
  const Json& value = *bound->value;
  End end{value.text, splitindex::parse_number(value.text), std::nullopt};
  if (const std::optional<DateSpan> span = dates.read(value)) {
    // An inclusive end takes in all of the span, and an exclusive one none of it.
    end.time = is_upper == bound->inclusive ? span->last : span->first;
    return Bound<End>{std::move(end), bound->inclusive};
  }
  static const RE2 meant_as_date(R"(^\d{4}-\d\d?-\d|^now[-+/]|\|\|)");
  if (dates.format || RE2::PartialMatch(value.text, meant_as_date)) {
    return fail(ErrorKind::invalid_argument, "[{}] is [{}], which is not a date{}", value.key, value.text,
                dates.format ? " in the given format" : "");
  }
  return Bound<End>{std::move(end), bound->inclusive};
}

/// Nothing unless every end has a value of the type.
template <class T, class Read>
std::optional<Interval<T>> as_interval(const Interval<End>& ends, Read read) {
  Interval<T> interval;
  for (const auto& [from, to] : {std::pair(&ends.lower, &interval.lower), std::pair(&ends.upper, &interval.upper)}) {
    if (*from) {
      std::optional<T> value = read((*from)->value);
      if (!value) {
        return std::nullopt;
      }
      *to = Bound<T>{std::move(*value), (*from)->inclusive};
    }
  }
  return interval;
}

}  // namespace

bool is_keyword(std::string_view field) {
  return field.ends_with(".keyword");
}

Query any_of(std::vector<Query> alternatives) {
  if (alternatives.size() <= 1) {
    return alternatives.empty() ? Query{splitindex::MatchNone{}} : std::move(alternatives.front());
  }
  return {splitindex::Boolean{{}, {}, std::move(alternatives), 1}};
}

Query equals(const std::string& field, const std::string& text, bool case_insensitive) {
  if (case_insensitive) {
    std::string pattern = absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}});
    const auto scope = TextPattern::Scope::whole_value;
    return or_typed(fits({field, TextPattern::Syntax::wildcard, std::move(pattern), scope, true}), field, text);
  }
  std::vector<Query> leaves = typed_equals(field, text);
  // A value that is one word has that word, so the word alone is enough to ask.
  if (is_text(field) && splitindex::words_of(text) == std::vector{text}) {
    leaves.push_back({splitindex::Phrase{field, {text}}});
  } else {
    leaves.push_back({splitindex::TextEquals{field, text}});
  }
  return any_of(std::move(leaves));
}

Query has_words(const std::string& field, const std::string& text, const std::vector<std::string>& words,
                std::uint32_t minimum) {
  // Any one word of a date, such as its year, would find dates that are nothing like it.
  if ((words.size() <= 1 && minimum <= 1) || (!is_text(field) && spelled_date(text))) {
    return has_phrase(field, text, words);
  }
  std::vector<Query> each;
  each.reserve(words.size());
  for (const std::string& word : words) {
    each.push_back({splitindex::Phrase{field, {word}}});
  }
  splitindex::Boolean some;
  if (minimum == words.size()) {
    some.must = std::move(each);
  } else {
    some.should = std::move(each);
    some.minimum_should_match = minimum;
  }
  return or_typed({std::move(some)}, field, text);
}

Query has_phrase(const std::string& field, const std::string& text, std::vector<std::string> words) {
  return or_typed({splitindex::Phrase{field, std::move(words)}}, field, text);
}

Query fits(TextPattern pattern) {
  pattern.scope = TextPattern::Scope::whole_value;
  if (!is_text(pattern.field)) {
    return {std::move(pattern)};
  }
  TextPattern on_words = pattern;
  on_words.scope = TextPattern::Scope::any_word;
  return any_of({{std::move(on_words)}, {std::move(pattern)}});
}

Result<Query> within(const std::string& field, const Interval<const Json*>& bounds, const DateDialect& dates) {
  if (!bounds.lower && !bounds.upper) {
    return Query{splitindex::Exists{field}};
  }
  Interval<End> ends;
  ends.lower = TRY(read_end(bounds.lower, false, dates));
  ends.upper = TRY(read_end(bounds.upper, true, dates));

  const auto instants = as_interval<Instant>(
      ends, [](const End& end) { return end.time ? std::optional(to_instant(*end.time)) : std::nullopt; });
  if (instants) {
    const bool of_numbers = as_interval<Number>(ends, std::mem_fn(&End::number)).has_value();
    const auto numbers = as_interval<Number>(ends, std::mem_fn(&End::number_or_millis));
    return any_of({{splitindex::DateRange{field, *instants}}, {splitindex::NumberRange{field, *numbers, of_numbers}}});
  }
  const auto is_date = [](const auto& end) { return end && end->value.time && !end->value.number; };
  if (is_date(ends.lower) || is_date(ends.upper)) {
    return fail(ErrorKind::invalid_argument, "of the bounds [{}] and [{}] on [{}], only one is a date",
                ends.lower->value.text, ends.upper->value.text, field);
  }
  return Query{splitindex::TextRange{field, *as_interval<std::string>(ends, std::mem_fn(&End::text))}};
}

}  // namespace millrace::query
