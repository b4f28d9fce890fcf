#pragma once

#include <string>

#include "api/json_writer.hpp"
#include "query/aggregation/view.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::api {

/// Writes the members that say which bucket this is: `key` and `key_as_string`, and the ends of a range.
void write_key(JsonWriter& json, const query::AggregationView& view, const splitindex::Bucket& bucket);

/// Writes the `after_key` of a composite.
void write_after_key(JsonWriter& json, const query::AggregationView& view, const splitindex::Bucket& last);

/// What a bucket is called among keyed ones.
std::string name_of(const query::AggregationView& view, const splitindex::Bucket& bucket);

}  // namespace millrace::api
