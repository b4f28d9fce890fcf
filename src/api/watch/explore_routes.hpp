#pragma once

#include "api/router.hpp"

namespace millrace::api {

/// `explore` and `patterns` under `/api/v1/{index}`. Both take a query in Quickwit's language, as a live tail does, and
/// a body in Elasticsearch's.
void add_explore_routes(Router& router);

}  // namespace millrace::api
