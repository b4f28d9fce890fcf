#pragma once

#include "api/router.hpp"

namespace millrace::api {

/// `POST /v1/logs`, and the paths that Quickwit has for it.
void add_otlp_routes(Router& router);

}  // namespace millrace::api
