#pragma once

#include <string>

#include "api/call.hpp"
#include "query/json.hpp"

namespace millrace::api::quickwit {

/// The body of a request that carries a config file: YAML if its content type says so, and otherwise JSON.
Result<query::Json> take_config(Call& call, const std::string& name);

}  // namespace millrace::api::quickwit
