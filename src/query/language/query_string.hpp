#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "query/context.hpp"
#include "query/leaves.hpp"

namespace millrace::query {

inline constexpr std::size_t max_group_depth = 32;

struct QueryStringOptions {
  enum class Grammar : std::uint8_t {
    lucene,    ///< Operators mark the clauses beside them as required, optional or prohibited.
    quickwit,  ///< Operators have precedence, and a term of several words is a phrase.
  };

  Grammar grammar = Grammar::lucene;
  std::vector<Field> fields{};  ///< Of the clauses that name none.
  bool all_required = false;    ///< Whether clauses with no operator between them are joined by AND.
  std::string minimum_should_match{};
  float tie_breaker = 0;  ///< Between the fields of one clause.
  std::uint32_t phrase_slop = 0;
  Fuzziness fuzziness{};  ///< Of a `~` with no number.
  bool allow_leading_wildcard = true;
  DateDialect dates{};
};

/// Reads the language of `query_string`. An error gives its position.
Result<splitindex::Query> parse_query_string(std::string_view text, const QueryStringOptions& options,
                                             Context& context);

/// Reads the language of `simple_query_string`, in which any text is valid. `flags` names its operators, as `OR|NOT`.
Result<splitindex::Query> parse_simple_query_string(std::string_view text, std::string_view flags,
                                                    const QueryStringOptions& options, Context& context);

}  // namespace millrace::query
