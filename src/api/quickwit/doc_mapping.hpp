#pragma once

#include "api/json_writer.hpp"
#include "base/result.hpp"
#include "metastore/index_settings.hpp"
#include "query/json.hpp"

namespace millrace::api::quickwit {

/// Reads the time field, the tag fields and the partition key. Fields may be declared, but only with options that ask
/// for no more than an undeclared field has.
Result<> read_doc_mapping(const query::Json& mapping, metastore::IndexSettings& settings);

void write_doc_mapping(JsonWriter& json, const metastore::IndexSettings& settings);

}  // namespace millrace::api::quickwit
