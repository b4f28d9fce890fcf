#pragma once

#include "api/router.hpp"

namespace millrace::api {

/// `/api/v1/{index}/patterns`. A query in its body, in Elasticsearch's language, narrows the one in its URL.
void add_patterns_route(Router& router);

}  // namespace millrace::api
