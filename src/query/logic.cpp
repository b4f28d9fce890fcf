#include "query/logic.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <string>

namespace millrace::query {

using splitindex::Boolean;
using splitindex::Query;

Query any_of(std::vector<Query> alternatives) {
  return at_least(1, std::move(alternatives));
}

Query best_of(std::vector<Query> alternatives, float tie_breaker) {
  const bool several = alternatives.size() > 1;
  Query any = any_of(std::move(alternatives));
  if (several) {
    std::get<Boolean>(any.node).tie_breaker = tie_breaker;
  }
  return any;
}

Query all_of(std::vector<Query> conditions) {
  if (conditions.size() <= 1) {
    return conditions.empty() ? all_or_none(true) : std::move(conditions.front());
  }
  Boolean all;
  all.must = std::move(conditions);
  return {std::move(all)};
}

Query at_least(std::uint32_t minimum, std::vector<Query> alternatives) {
  if (minimum >= alternatives.size()) {
    return minimum == alternatives.size() ? all_of(std::move(alternatives)) : all_or_none(false);
  }
  Boolean some;
  some.should = std::move(alternatives);
  some.minimum_should_match = minimum;
  return {std::move(some)};
}

Query filtered(Query query, std::vector<Query> filters) {
  if (filters.empty()) {
    return query;
  }
  Boolean all;
  all.must.push_back(std::move(query));
  all.filter = std::move(filters);
  return {std::move(all)};
}

Query unscored(Query query) {
  std::vector<Query> filters;
  filters.push_back(std::move(query));
  return filtered(all_or_none(true), std::move(filters));
}

Query boosted(Query query, float boost) {
  query.boost *= boost;
  return query;
}

Query negation(Query query) {
  Boolean none;
  none.must_not.push_back(std::move(query));
  return {std::move(none)};
}

Query all_or_none(bool all) {
  return all ? Query{splitindex::MatchAll{}} : Query{splitindex::MatchNone{}};
}

Query settle(Boolean clauses) {
  const bool requires_nothing = clauses.must.empty() && clauses.filter.empty();
  if (requires_nothing && clauses.must_not.empty() && clauses.should.empty()) {
    return all_or_none(true);
  }
  if (requires_nothing && !clauses.should.empty()) {
    clauses.minimum_should_match = std::max(clauses.minimum_should_match, 1U);
  }
  return {std::move(clauses)};
}

Result<std::uint32_t> minimum_to_match(std::string_view rule, std::size_t clauses) {
  static const RE2 step(R"(\s*(?:(\d{1,9})\s*<\s*)?(-?)(\d{1,9})(%?)(?:\s+|$))");
  re2::StringPiece rest(rule.data(), rule.size());
  std::size_t minimum = clauses;
  do {
    std::string above;
    std::string minus;
    std::size_t amount = 0;
    std::string percent;
    if (!RE2::Consume(&rest, step, &above, &minus, &amount, &percent)) {
      return fail(ErrorKind::invalid_argument, "[minimum_should_match] must be like [2] or [75%], not [{}]", rule);
    }
    if (above.empty() || clauses > std::stoul(above)) {
      amount = percent.empty() ? amount : clauses * amount / 100;
      minimum = minus.empty() ? amount : clauses - std::min(clauses, amount);
    }
  } while (!rest.empty());
  return static_cast<std::uint32_t>(std::min(minimum, clauses + 1));
}

}  // namespace millrace::query
