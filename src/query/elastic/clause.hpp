#pragma once

#include <string>

#include "query/context.hpp"
#include "query/leaves.hpp"
#include "query/options.hpp"

namespace millrace::query::elastic {

/// One query of the DSL, opened. Its reader takes the options that it heeds; any that are left are refused.
struct Clause {
  Context& context;
  const Json& body;
  Options options;
  Field field{};       ///< If the options sit under the name of a field.
  std::string text{};  ///< The main option, if there is one.
};

// The queries that go by words.

Result<splitindex::Query> read_match(Clause& clause);
Result<splitindex::Query> read_match_bool_prefix(Clause& clause);
Result<splitindex::Query> read_match_phrase(Clause& clause);
Result<splitindex::Query> read_match_phrase_prefix(Clause& clause);
Result<splitindex::Query> read_multi_match(Clause& clause);
Result<splitindex::Query> read_fuzzy(Clause& clause);
Result<splitindex::Query> read_query_string(Clause& clause);
Result<splitindex::Query> read_simple_query_string(Clause& clause);

Result<float> take_tie_breaker(Options& options, float otherwise);

/// Refuses the rewrites of a pattern that would drop matches.
Result<> take_rewrite(Options& options, std::string_view key = "rewrite");

}  // namespace millrace::query::elastic
