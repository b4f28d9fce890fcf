#pragma once

#include "api/json_writer.hpp"
#include "mapping/mapping.hpp"
#include "query/options.hpp"

namespace millrace::api::quickwit {

/// Takes `mode`, `field_mappings`, `dynamic_mapping`, `tokenizers` and `store_document_size` from a doc mapping. The
/// mapping is yet to be checked.
Result<mapping::Mapping> take_field_mappings(query::Options& doc_mapping);

/// Writes those members.
void write_field_mappings(JsonWriter& json, const mapping::Mapping& mapping);

/// Fails unless a bare word could be found in the field.
Result<> check_default_field(const mapping::Mapping& mapping, const std::string& name);

}  // namespace millrace::api::quickwit
