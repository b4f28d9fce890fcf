#pragma once

#include <vector>

#include "api/json_writer.hpp"
#include "query/elastic/search_request.hpp"
#include "search/search_service.hpp"

namespace millrace::api::elastic {

/// Writes `timed_out`, `_shards`, `hits` and `aggregations`.
void write_search_result(JsonWriter& json, const query::elastic::SearchView& view, const search::SearchResult& result);

}  // namespace millrace::api::elastic
