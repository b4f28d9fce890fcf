#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "query/elastic/hit_options.hpp"
#include "query/json.hpp"

namespace millrace::api {

Result<query::Json> parse_source(std::string_view source);

/// Leaves in a document only what the filter lets through. A pattern that fits a path covers all that is below it.
void filter_source(query::Json& source, const query::elastic::SourceFilter& filter);

/// A dotted path, and the strings, numbers and booleans that a document has there.
using FieldValues = std::pair<std::string, std::vector<const query::Json*>>;

/// Every field of a document, in order of first appearance.
std::vector<FieldValues> flatten(const query::Json& source);

/// The name by which a pattern of `fields` or `highlight` asks for a path, which may be `path.keyword`, or nothing.
std::string_view name_asked(std::string_view pattern, std::string_view path);

}  // namespace millrace::api
