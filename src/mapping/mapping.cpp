#include "mapping/mapping.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "query/glob.hpp"
#include "splitindex/document/column_type.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::mapping {
namespace {

const std::shared_ptr<const Mapping>& empty_mapping() {
  static const auto empty = std::make_shared<const Mapping>();
  return empty;
}

bool passes(std::string_view text, const std::vector<std::string>& allowed, const std::vector<std::string>& barred) {
  return (allowed.empty() || query::fits_any_glob(allowed, text)) && !query::fits_any_glob(barred, text);
}

/// The innermost of the declared fields around a path that passes the test, or null.
template <class Test>
const Field* enclosing(const Mapping& mapping, std::string_view path, Test test) {
  for (std::size_t dot = path.rfind('.'); dot != std::string_view::npos; dot = path.rfind('.')) {
    path = path.substr(0, dot);
    if (const auto found = mapping.fields.find(path); found != mapping.fields.end() && test(found->second)) {
      return &found->second;
    }
  }
  return nullptr;
}

bool spells_alike(const Field& subfield, const Field& parent) {
  const auto changes_letters = [](const Field& field) {
    return field.type == Type::keyword && !field.tokenizer.empty();
  };
  return subfield.is_textual() && parent.is_textual() && !changes_letters(subfield) && !changes_letters(parent);
}

}  // namespace

MappingPointer::MappingPointer() : mapping_(empty_mapping()) {}

MappingPointer::MappingPointer(Mapping mapping)
    : mapping_(mapping == Mapping() ? empty_mapping() : std::make_shared<const Mapping>(std::move(mapping))) {}

bool MappingPointer::is_empty() const {
  return mapping_ == empty_mapping();
}

bool MappingPointer::operator==(const MappingPointer& other) const {
  return mapping_ == other.mapping_ || *mapping_ == *other.mapping_;
}

bool DynamicField::fits_path(std::string_view path) const {
  return passes(path, paths, other_than_paths) && passes(path.substr(path.rfind('.') + 1), keys, other_than_keys);
}

bool DynamicField::fits_type(std::string_view value_type) const {
  return passes(value_type, value_types, {});
}

const Field* Mapping::find(std::string_view path) const {
  if (const Field* closed = enclosing(*this, path, [](const Field& field) { return !field.searchable; })) {
    return closed;
  }
  const auto found = fields.find(path);
  return found != fields.end() ? &found->second
                               : enclosing(*this, path, [](const Field& field) { return field.type == Type::any; });
}

Undeclared Mapping::undeclared_at(std::string_view path) const {
  const Field* deciding =
      enclosing(*this, path, [](const Field& field) { return field.undeclared != Undeclared::as_outside; });
  return deciding != nullptr ? deciding->undeclared : std::max(undeclared, Undeclared::searchable);
}

const Tokenizer* Mapping::find_tokenizer(std::string_view name) const {
  const auto found = tokenizers.find(name);
  return found != tokenizers.end() ? &found->second : built_in_tokenizer(name);
}

std::string_view elastic_name(Type type) {
  constexpr auto names = std::to_array<std::string_view>({"flattened", "text", "keyword", "byte", "short", "integer",
                                                          "long", "unsigned_long", "double", "boolean", "date",
                                                          "date_nanos", "ip", "binary", "keyword", "object", "alias"});
  return names.at(static_cast<std::size_t>(type));
}

std::string hidden_path(std::string_view name) {
  return fmt::format("{}+{}", splitindex::internal_prefix, name);
}

bool shares_column(const Field& subfield, const Field& parent) {
  return spells_alike(subfield, parent) && (subfield.ignore_above == parent.ignore_above ||
                                            (subfield.ignore_above && subfield.ignore_above == overflow_limit(parent)));
}

std::optional<std::uint64_t> overflow_limit(const Field& field) {
  const auto stricter = std::ranges::find_if(field.subfields, [&](const Field& subfield) {
    return spells_alike(subfield, field) && subfield.ignore_above &&
           (!field.ignore_above || subfield.ignore_above < field.ignore_above);
  });
  return stricter != field.subfields.end() ? stricter->ignore_above : std::nullopt;
}

bool is_above(std::optional<std::uint64_t> limit, std::string_view text) {
  return limit && text.size() > *limit &&
         std::cmp_greater(std::ranges::count_if(text, splitindex::starts_character), *limit);
}

}  // namespace millrace::mapping
