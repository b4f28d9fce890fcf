#pragma once

#include "api/call.hpp"
#include "query/elastic/search_request.hpp"
#include "search/search_service.hpp"

namespace millrace::api::elastic {

/// Writes `took`, `timed_out`, `_shards`, `hits` and `aggregations`.
Result<> write_search_result(JsonWriter& json, const Call& call, const query::elastic::SearchView& view,
                             const search::SearchResult& result);

}  // namespace millrace::api::elastic
