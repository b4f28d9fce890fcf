#pragma once

#include <string>

#include "base/result.hpp"
#include "query/json.hpp"

namespace millrace::query {

/// Reads one YAML document as the JSON that it stands for. `name` becomes its key, by which errors call it.
Result<Json> parse_yaml(const std::string& text, const std::string& name);

}  // namespace millrace::query
