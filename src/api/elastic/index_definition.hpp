#pragma once

#include "api/json_writer.hpp"
#include "metastore/index_metadata.hpp"
#include "query/options.hpp"

namespace millrace::api::elastic {

struct IndexDefinition {
  metastore::IndexSettings settings;
  metastore::Aliases aliases;
};

/// Reads the body of a request to create an index, or a template's: `settings`, `mappings` and `aliases`.
Result<IndexDefinition> parse_index_definition(const query::Json& body);

/// Fails if one index may not have so many.
Result<> check_alias_count(std::size_t count);

/// Takes the options of one alias.
Result<metastore::Alias> take_alias(query::Options& options);

/// Lays one such body over another. Each of its settings, aliases and fields that are not objects replaces the other's.
void lay_over(query::Json& base, const query::Json& body);

/// These write one member each.
void write_settings(JsonWriter& json, std::string_view name, const metastore::IndexMetadata& index);
void write_aliases(JsonWriter& json, const metastore::Aliases& aliases);

}  // namespace millrace::api::elastic
