#include "mapping/schema.hpp"

#include <algorithm>

#include "mapping/answers.hpp"
#include "mapping/mapping.hpp"
#include "query/glob.hpp"
#include "splitindex/query/field_names.hpp"

namespace millrace::mapping {
namespace {

using Contents = query::Field::Contents;
using Kind = query::Field::Kind;

constexpr std::string_view keyword_suffix = ".keyword";

/// What the mapping says of the strings at a path.
struct Found {
  const Field* field = nullptr;
  bool holds_other_types = false;
};

Found find_strings(const Mapping& mapping, std::string_view path) {
  if (const Field* declared = mapping.find(path)) {
    return {declared, declared->type == Type::any};
  }
  for (const DynamicField& dynamic : mapping.dynamic_fields) {
    if (dynamic.fits_path(path) && dynamic.fits_type("string")) {
      return {&dynamic.field, dynamic.field.type == Type::any || !dynamic.fits_type("long")};
    }
  }
  return {};
}

Result<query::Field> of_strings(const Mapping& mapping, Found found, query::Field field) {
  const bool is_keyword = found.field->type == Type::keyword;
  if (found.field->tokenizer.empty() && found.field->type == Type::any) {
    return field;
  }
  if (!is_keyword && (found.field->tokenizer.empty() || found.field->tokenizer == "words")) {
    field.kind = Kind::text;
    return of_words(std::move(field));
  }
  const Tokenizer tokenizer =
      found.field->tokenizer.empty() ? Tokenizer() : *mapping.find_tokenizer(found.field->tokenizer);
  field.kind = found.holds_other_types ? Kind::dynamic : Kind::keyword;
  if (tokenizer == Tokenizer()) {
    return found.holds_other_types || !field.column.empty() ? of_whole_values(field) : field;
  }
  Analyzer analyzer = TRY(Analyzer::of(tokenizer));
  const bool overlap = tokenizer.cut == Tokenizer::Cut::grams || tokenizer.cut == Tokenizer::Cut::leading_grams;
  return is_keyword ? of_normalized_values(field, std::move(analyzer)) : of_tokens(field, std::move(analyzer), overlap);
}

/// Where a subfield, which has this whole name, finds its values.
std::string path_of(const Field& subfield, const Field& parent, std::string_view name) {
  const std::string_view shared = name.substr(0, name.rfind('.'));
  if (!shares_column(subfield, parent)) {
    return hidden_path(name);
  }
  return subfield.ignore_above == parent.ignore_above ? std::string(shared) : splitindex::without_overflow(shared);
}

Contents contents_of(Found found) {
  const Type type = found.field->type;
  if (type == Type::ip) {
    return Contents::addresses;
  }
  const bool of_strings = found.field->is_textual() || type == Type::base64 || type == Type::hex;
  return of_strings && !found.holds_other_types ? Contents::strings : Contents::anything;
}

Result<query::Field> as_asked(const Mapping& mapping, Found found, std::string_view name, std::string path) {
  query::Field field{std::move(path)};
  field.column = found.field->lowercase_keys ? hidden_path(name) : "";
  field.contents = contents_of(found);
  switch (found.field->type) {
    case Type::any:
    case Type::text:
    case Type::keyword:
      return of_strings(mapping, found, std::move(field));
    case Type::date_millis:
    case Type::date_nanos:
      return of_dates(std::move(field), TRY(DateReader::of(found.field->date_formats)),
                      found.field->type == Type::date_millis);
    case Type::hex:
      field.kind = Kind::keyword;
      return of_normalized_values(std::move(field), TRY(Analyzer::of({.lowercase = true})));
    case Type::ip:
    case Type::base64:
      field.kind = Kind::keyword;
      return field;
    default:
      return field;
  }
}

}  // namespace

Result<query::Field> MappedSchema::find(std::string_view name) const {
  const Mapping& mapping = *mapping_;
  if (mapping.measures_documents && name == length_field) {
    return query::Field{hidden_path(length_field)};
  }
  const auto declared = mapping.fields.find(name);
  if (declared != mapping.fields.end() && declared->second.type == Type::alias) {
    name = declared->second.target;
  } else if (const std::size_t dot = name.rfind('.');
             declared == mapping.fields.end() && dot != std::string_view::npos) {
    const std::string_view path = name.substr(0, dot);
    if (const Found parent = find_strings(mapping, path); parent.field != nullptr) {
      const auto subfield = std::ranges::find(parent.field->subfields, name.substr(dot + 1), &Field::name);
      if (subfield != parent.field->subfields.end()) {
        return as_asked(mapping, {&*subfield, parent.holds_other_types}, name, path_of(*subfield, *parent.field, name));
      }
    }
    if (name.ends_with(keyword_suffix)) {
      query::Field field = TRY(unmapped_->find(name));
      field.contents = TRY(find(path)).contents;
      return field;
    }
  }
  const Found found = find_strings(mapping, name);
  if (found.field != nullptr) {
    return as_asked(mapping, found, name, std::string(name));
  }
  query::Field field = TRY(unmapped_->find(name));
  field.contents = mapping.undeclared_at(name) == Undeclared::searchable ? Contents::anything : Contents::nothing;
  return field;
}

Result<std::vector<query::Field>> MappedSchema::find_all(std::string_view pattern) const {
  const std::string_view stem = pattern.substr(0, pattern.find('*'));
  const auto may_hold_more = [&](const auto& entry) {
    const bool is_open = entry.second.type == Type::any || entry.second.undeclared == Undeclared::searchable;
    return is_open && (entry.first.starts_with(stem) || stem.starts_with(entry.first));
  };
  if (pattern == "*" || mapping_->undeclared_at(stem) == Undeclared::searchable ||
      std::ranges::any_of(mapping_->fields, may_hold_more)) {
    return unmapped_->find_all(pattern);
  }
  std::vector<query::Field> fields;
  for (const auto& [path, field] : mapping_->fields) {
    if (field.type != Type::object && query::fits_glob(pattern, path)) {
      fields.push_back(TRY(find(path)));
    }
  }
  return fields;
}

std::vector<query::Field> MappedSchema::default_fields() const {
  std::vector<query::Field> fields;
  for (const std::string& name : mapping_->default_fields) {
    const bool is_pattern = name.contains('*');
    std::ranges::move(is_pattern ? find_all(name).value() : std::vector{find(name).value()},
                      std::back_inserter(fields));
  }
  return mapping_->default_fields.empty() ? unmapped_->default_fields() : fields;
}

std::vector<query::Field> MappedSchema::time_fields() const {
  return unmapped_->time_fields();
}

}  // namespace millrace::mapping
