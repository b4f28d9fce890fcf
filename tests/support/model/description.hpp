#pragma once

// Words for the reader of a failed test.

#include <optional>
#include <string>

#include "splitindex/query/search_spec.hpp"

namespace millrace::model {

std::string describe(const std::optional<splitindex::Value>& value);
std::string describe(const splitindex::Query& query);
std::string describe(const splitindex::Aggregation& aggregation);
std::string describe(const splitindex::SearchSpec& spec);

}  // namespace millrace::model
