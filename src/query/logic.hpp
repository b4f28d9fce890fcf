#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"
#include "query/schema.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::query {

/// Matches nothing if there are no alternatives.
splitindex::Query any_of(std::vector<splitindex::Query> alternatives);

/// The same, scored by the best alternative plus the others times `tie_breaker`.
splitindex::Query best_of(std::vector<splitindex::Query> alternatives, float tie_breaker = 0);

splitindex::Query all_of(std::vector<splitindex::Query> conditions);

splitindex::Query at_least(std::uint32_t minimum, std::vector<splitindex::Query> alternatives);

/// `filters` must match too, but add nothing to the score.
splitindex::Query filtered(splitindex::Query query, std::vector<splitindex::Query> filters);

/// Every match scores 1.
splitindex::Query unscored(splitindex::Query query);

splitindex::Query boosted(splitindex::Query query, float boost);

splitindex::Query negation(splitindex::Query query);

splitindex::Query all_or_none(bool all);

/// Settles a Boolean query as Lucene does: with nothing else that is required, some `should` has to match.
splitindex::Query settle(splitindex::Boolean clauses);

/// How many of the optional clauses a `minimum_should_match` such as `3`, `-1`, `75%` or `2<-25% 9<-3` asks for.
Result<std::uint32_t> minimum_to_match(std::string_view rule, std::size_t clauses);

/// Puts to each field the question that `ask` gives as a `Result<Query>`, and joins them as `best_of` does.
template <class Ask>
Result<splitindex::Query> in_any_field(std::span<const Field> fields, Ask ask, float tie_breaker = 0) {
  std::vector<splitindex::Query> alternatives;
  for (const Field& field : fields) {
    alternatives.push_back(boosted(TRY(ask(field)), field.boost));
  }
  return best_of(std::move(alternatives), tie_breaker);
}

}  // namespace millrace::query
