#pragma once

// Reading the JSON that a server answers with.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "query/json.hpp"

namespace millrace::cli {

/// The member at a path of keys, or a null.
const query::Json& member(const query::Json& json, std::initializer_list<std::string_view> path);

/// Zero unless it is a whole number.
std::uint64_t count_in(const query::Json& json);

/// The reason in an error of Elasticsearch's or Quickwit's, or nothing.
std::string reason_in(const query::Json& reply);

Result<query::Json> parse_reply(std::string_view body);

}  // namespace millrace::cli
