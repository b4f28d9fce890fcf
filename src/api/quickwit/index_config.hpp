#pragma once

#include <string>
#include <string_view>

#include "api/json_writer.hpp"
#include "base/result.hpp"
#include "metastore/index_settings.hpp"
#include "query/json.hpp"

namespace millrace::api::quickwit {

struct IndexConfig {
  std::string index;
  metastore::IndexSettings settings;
};

/// Reads Quickwit's index config. It refuses, by name, whatever would change an answer and is not built.
Result<IndexConfig> parse_index_config(const query::Json& config);

/// Writes the object that `parse_index_config` reads.
void write_index_config(JsonWriter& json, std::string_view index, const metastore::IndexSettings& settings);

}  // namespace millrace::api::quickwit
