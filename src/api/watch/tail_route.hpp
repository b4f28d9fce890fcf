#pragma once

#include "api/router.hpp"
#include "tail/tails.hpp"

namespace millrace::api {

/// `GET /api/v1/{index}/tail`, as server-sent events. The tails outlive the server.
void add_tail_route(Router& router, tail::Tails& tails);

}  // namespace millrace::api
