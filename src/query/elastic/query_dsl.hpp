#pragma once

#include "base/result.hpp"
#include "query/context.hpp"
#include "query/json.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::query::elastic {

/// Reads Elasticsearch's query DSL.
Result<splitindex::Query> parse_query(const Json& json, Context& context);

}  // namespace millrace::query::elastic
