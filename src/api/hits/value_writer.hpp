#pragma once

#include <string>

#include "api/json_writer.hpp"
#include "query/time/date_math.hpp"
#include "splitindex/document/value.hpp"

namespace millrace::api {

/// A value as a sort or a bucket gives it: a boolean is 0 or 1, and a date is milliseconds since 1970.
void write_value(JsonWriter& json, const splitindex::Value& value);

/// A value as `key_as_string` gives it.
std::string spelled(const splitindex::Value& value, const query::DateDialect& dates);

}  // namespace millrace::api
