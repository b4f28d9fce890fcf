#pragma once

// Index templates. Each is an object of its own in storage, `_templates/<kind>/<name>.json`, which holds it as it was
// sent. They are read when an index is created, so every node sees a change at once. All calls block.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "api/elastic/index_definition.hpp"
#include "storage/storage.hpp"

namespace millrace::api {

inline constexpr std::size_t max_templates_of_a_kind = 1'000;

enum class TemplateKind : std::uint8_t { composable, component, legacy, quickwit };

/// By name.
using Templates = std::map<std::string, query::Json>;

/// Those whose names fit any of a list of patterns.
Result<Templates> read_templates(storage::Storage& storage, TemplateKind kind, std::string_view patterns = "*");

/// Fails unless an index could be made from it, and as `conflict` if it exists and may not.
Result<> put_template(storage::Storage& storage, TemplateKind kind, const std::string& name, const query::Json& body,
                      bool may_exist);

Result<> delete_template(storage::Storage& storage, TemplateKind kind, const std::string& name);

/// What a new index gets from the templates that fit its name, with Elasticsearch's request to create it laid over
/// that.
Result<elastic::IndexDefinition> define_index(storage::Storage& storage, const std::string& index,
                                              const query::Json& request);

}  // namespace millrace::api
