#pragma once

#include "api/json_writer.hpp"
#include "mapping/mapping.hpp"
#include "query/json.hpp"

namespace millrace::api::elastic {

/// Reads Elasticsearch's `mappings` into a mapping, which is yet to be checked. `ignore_malformed` is the index's own
/// choice, for the fields that make none.
Result<> read_mappings(const query::Json& json, mapping::Mapping& mapping, bool ignore_malformed = false);

void write_mappings(JsonWriter& json, const mapping::Mapping& mapping);

}  // namespace millrace::api::elastic
