#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::query {

/// Matches nothing if there are no alternatives.
splitindex::Query any_of(std::vector<splitindex::Query> alternatives);

splitindex::Query all_of(std::vector<splitindex::Query> conditions);

splitindex::Query at_least(std::uint32_t minimum, std::vector<splitindex::Query> alternatives);

splitindex::Query negation(splitindex::Query query);

splitindex::Query all_or_none(bool all);

/// Settles a Boolean query as Lucene does: with nothing else that is required, some `should` has to match.
splitindex::Query settle(splitindex::Boolean clauses);

/// How many of the optional clauses a `minimum_should_match` such as `3`, `-1`, `75%` or `2<-25% 9<-3` asks for.
Result<std::uint32_t> minimum_to_match(std::string_view rule, std::size_t clauses);

/// Matches what `ask`, which gives a `Result<Query>`, matches for any of the items.
template <class Items, class Ask>
Result<splitindex::Query> for_any(const Items& items, Ask ask) {
  std::vector<splitindex::Query> alternatives;
  alternatives.reserve(std::size(items));
  for (const auto& item : items) {
    alternatives.push_back(TRY(ask(item)));
  }
  return any_of(std::move(alternatives));
}

}  // namespace millrace::query
