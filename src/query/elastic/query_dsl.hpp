#pragma once

#include <absl/time/time.h>

#include <cstddef>

#include "base/result.hpp"
#include "query/json.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::query::elastic {

/// Each query counts, and so does each value of `terms` and each word of `match`.
inline constexpr std::size_t max_clauses = 4'096;

inline constexpr std::size_t max_pattern_bytes = 1'000;

/// Reads Elasticsearch's query DSL.
Result<splitindex::Query> parse_query(const Json& json, absl::Time now);

}  // namespace millrace::query::elastic
