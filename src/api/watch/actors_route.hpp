#pragma once

#include <string>

#include "api/router.hpp"
#include "supervision/board.hpp"

namespace millrace::api {

/// `GET /api/v1/actors`. The board outlives the router.
void add_actors_route(Router& router, const supervision::Board& board, std::string node_id);

}  // namespace millrace::api
