#include "mapping/checks.hpp"

#include <algorithm>
#include <utility>

#include "mapping/converter.hpp"
#include "mapping/schema.hpp"

namespace millrace::mapping {
namespace {

constexpr std::size_t max_list_length = 256;

Result<> check_reading(const Mapping& mapping, const Field& field) {
  Converter converter = TRY(Converter::of(mapping, field));
  if (field.null_value) {
    TRY(converter.convert({splitindex::ColumnType::string, *field.null_value}));
  }
  return {};
}

bool holds_values(const Field* field) {
  return field == nullptr || (field->type != Type::object && field->type != Type::alias);
}

Result<> check_field(const Mapping& mapping, const Field& field) {
  if (field.subfields.size() + field.copy_to.size() + field.date_formats.size() > max_list_length) {
    return fail(ErrorKind::invalid_argument, "it has more than {} subfields, copies and formats", max_list_length);
  }
  TRY(check_reading(mapping, field));
  for (const Field& subfield : field.subfields) {
    if (!holds_values(&subfield) || !subfield.subfields.empty() || !subfield.copy_to.empty()) {
      return fail(ErrorKind::invalid_argument, "its subfield [{}] must be a plain field", subfield.name);
    }
    TRY(check_reading(mapping, subfield));
  }
  for (const std::string& target : field.copy_to) {
    if (!holds_values(mapping.find(target))) {
      return fail(ErrorKind::invalid_argument, "it cannot be copied to [{}], which holds no values", target);
    }
  }
  if (field.type == Type::alias &&
      (!mapping.fields.contains(field.target) || !holds_values(mapping.find(field.target)))) {
    return fail(ErrorKind::invalid_argument, "its [path] must be a declared field that holds values");
  }
  return {};
}

Result<> check_named(const Mapping& mapping, std::string_view name, const Field& field) {
  if (const Result<> outcome = check_field(mapping, field); !outcome) {
    return fail(outcome.error().kind, "the mapping of [{}] is refused: {}", name, outcome.error().message);
  }
  return {};
}

bool is_path(std::string_view path) {
  return !path.empty() && !path.starts_with('.') && !path.ends_with('.') && !path.contains("..");
}

}  // namespace

Result<MappingPointer> checked(Mapping mapping) {
  if (mapping.fields.size() > max_declared_fields) {
    return fail(ErrorKind::invalid_argument, "a mapping may declare at most {} fields", max_declared_fields);
  }
  if (std::max({mapping.dynamic_fields.size(), mapping.tokenizers.size()}) > max_list_length) {
    return fail(ErrorKind::invalid_argument, "a mapping may have at most {} dynamic templates, and as many tokenizers",
                max_list_length);
  }
  for (const auto& [name, tokenizer] : mapping.tokenizers) {
    TRY(Analyzer::of(tokenizer));
  }
  for (const auto& [path, field] : mapping.fields) {
    if (!is_path(path) || path == "_id" || path == "_index" || path == "_source") {
      return fail(ErrorKind::invalid_argument, "[{}] cannot be the name of a field", path);
    }
    TRY(check_named(mapping, path, field));
  }
  for (const DynamicField& dynamic : mapping.dynamic_fields) {
    TRY(check_named(mapping, "undeclared fields", dynamic.field));
  }
  MappingPointer shared(std::move(mapping));
  for (const std::string& name : shared->default_fields) {
    if (name.contains('*')) {
      TRY(MappedSchema(shared, {}).find_all(name));
    }
  }
  return shared;
}

Result<MappingPointer> extended(Mapping mapping, const Mapping& more) {
  for (auto [path, field] : more.fields) {
    Field& known = mapping.fields.try_emplace(path, field).first->second;
    if (known.type != field.type) {
      return fail(ErrorKind::invalid_argument, "mapper [{}] cannot be changed from type [{}] to [{}]", path,
                  elastic_name(known.type), elastic_name(field.type));
    }
    // An object is often named only to reach the fields inside it.
    if (field.type != Type::object || field.undeclared != Undeclared::as_outside || !field.searchable) {
      known = std::move(field);
    }
  }
  if (more.undeclared != Undeclared::as_outside) {
    mapping.undeclared = more.undeclared;
  }
  if (!more.dynamic_fields.empty()) {
    mapping.dynamic_fields = more.dynamic_fields;
  }
  if (!more.default_fields.empty()) {
    mapping.default_fields = more.default_fields;
  }
  mapping.tokenizers.insert(more.tokenizers.begin(), more.tokenizers.end());
  if (!more.declaration.json.empty()) {
    mapping.declaration = more.declaration;
  }
  return checked(std::move(mapping));
}

}  // namespace millrace::mapping
