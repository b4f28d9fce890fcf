#pragma once

// What `_bulk` and the routes for one document check alike.

#include <string_view>

#include "api/intake.hpp"
#include "query/options.hpp"

namespace millrace::api::elastic {

/// What a write waits for, by its `refresh`.
Result<Visibility> take_refresh(query::Options& url);

/// Takes the options that a URL and a line of `_bulk` can both have. None may ask for what Millrace does not do.
Result<> take_write_options(query::Options& options);

/// For an id that the client has chosen.
Result<> check_id(std::string_view id);

}  // namespace millrace::api::elastic
