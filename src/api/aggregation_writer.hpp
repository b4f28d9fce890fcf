#pragma once

#include "api/json_writer.hpp"
#include "query/elastic/search_request.hpp"
#include "search/search_service.hpp"

namespace millrace::api {

/// Writes `aggregations`, if any were asked for. Both APIs give them in Elasticsearch's form.
Result<> write_aggregations(JsonWriter& json, const query::elastic::SearchView& view,
                            const search::SearchResult& result);

}  // namespace millrace::api
