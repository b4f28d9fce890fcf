#include <re2/re2.h>

#include <functional>
#include <utility>

#include "query/address.hpp"
#include "query/leaves.hpp"
#include "query/logic.hpp"

namespace millrace::query {
namespace {

using splitindex::Bound;
using splitindex::Instant;
using splitindex::Interval;
using splitindex::Number;
using splitindex::Query;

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

Result<Query> within(const Field& field, const Interval<const Json*>& bounds, const DateDialect& dates) {
  if (!bounds.lower && !bounds.upper) {
    return exists(field);
  }
  if (field.answers) {
    return field.answers->within(bounds, dates);
  }
  if (field.kind == Field::Kind::id || field.kind == Field::Kind::index_name) {
    return fail(ErrorKind::unsupported, "a range is not supported on [_id] or [_index]");
  }
  Interval<End> ends;
  ends.lower = TRY(read_end(bounds.lower, false, dates));
  ends.upper = TRY(read_end(bounds.upper, true, dates));

  const auto instants = as_interval<Instant>(
      ends, [](const End& end) { return end.time ? std::optional(to_instant(*end.time)) : std::nullopt; });
  if (instants && field.kind != Field::Kind::keyword) {
    const bool of_numbers = as_interval<Number>(ends, std::mem_fn(&End::number)).has_value();
    const auto numbers = as_interval<Number>(ends, std::mem_fn(&End::number_or_millis));
    return best_of(
        {{splitindex::DateRange{field.path, *instants}}, {splitindex::NumberRange{field.path, *numbers, of_numbers}}});
  }
  if (const auto addresses = as_interval<Address>(ends, [](const End& end) { return parse_address(end.text); })) {
    return has_address(field.path, *addresses);
  }
  const auto is_date = [](const auto& end) { return end && end->value.time && !end->value.number; };
  if (!instants && (is_date(ends.lower) || is_date(ends.upper))) {
    return fail(ErrorKind::invalid_argument, "of the bounds [{}] and [{}] on [{}], only one is a date",
                ends.lower->value.text, ends.upper->value.text, field.path);
  }
  return Query{splitindex::TextRange{field.path, *as_interval<std::string>(ends, std::mem_fn(&End::text))}};
}

}  // namespace millrace::query
