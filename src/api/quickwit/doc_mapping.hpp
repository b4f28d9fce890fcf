#pragma once

#include "api/json_writer.hpp"
#include "base/result.hpp"
#include "metastore/index_settings.hpp"
#include "query/json.hpp"

namespace millrace::api::quickwit {

/// Reads the fields, the time field, the tag fields and the partition key.
Result<> read_doc_mapping(const query::Json& json, metastore::IndexSettings& settings);

void write_doc_mapping(JsonWriter& json, const metastore::IndexSettings& settings);

}  // namespace millrace::api::quickwit
