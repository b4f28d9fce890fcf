#pragma once

// What the two dialects of mapping share.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/json_writer.hpp"
#include "mapping/mapping.hpp"
#include "query/options.hpp"

namespace millrace::api {

/// Keeps the members of an object but for some.
mapping::Declaration declaration_of(mapping::Dialect dialect, const query::Json& object, query::Names left_out);

/// Writes the members of a declaration in that dialect, and tells whether it was one.
bool write_declared(JsonWriter& json, const mapping::Declaration& declaration, mapping::Dialect dialect);

/// Says which field a failure is about.
Result<> about_field(std::string_view path, Result<> outcome);

/// The fields of a mapping, nested by the dots in their paths.
struct FieldTree {
  static FieldTree of(const mapping::Mapping& mapping);

  std::string name;
  const mapping::Field* field = nullptr;  ///< Null for an object that only the paths inside it name.
  std::vector<FieldTree> children = {};
};

}  // namespace millrace::api
