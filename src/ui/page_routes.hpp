#pragma once

#include "api/router.hpp"

namespace millrace::ui {

/// The web page at `/ui`. Its files need no credential; it asks for one when the API does.
void add_page_routes(api::Router& router);

}  // namespace millrace::ui
