#pragma once

// The names that a mapping's parts have in `index.json`. Only `index_json.cpp` includes this.

#include <array>
#include <concepts>
#include <span>
#include <string_view>

#include "mapping/mapping.hpp"

namespace millrace::metastore {

inline std::span<const std::string_view> names_of(mapping::Type /*type*/) {
  static constexpr auto names =
      std::to_array<std::string_view>({"any", "text", "keyword", "i8", "i16", "i32", "i64", "u64", "f64", "boolean",
                                       "date_millis", "date_nanos", "ip", "base64", "hex", "object", "alias"});
  return names;
}

inline std::span<const std::string_view> names_of(mapping::Undeclared /*undeclared*/) {
  static constexpr auto names = std::to_array<std::string_view>({"as_outside", "searchable", "only_kept", "refused"});
  return names;
}

inline std::span<const std::string_view> names_of(mapping::Dialect /*dialect*/) {
  static constexpr auto names = std::to_array<std::string_view>({"elastic", "quickwit"});
  return names;
}

inline std::span<const std::string_view> names_of(mapping::Tokenizer::Cut /*cut*/) {
  static constexpr auto names =
      std::to_array<std::string_view>({"whole", "matches", "separators", "identifiers", "grams", "leading_grams"});
  return names;
}

/// A mapping may have thousands of these, so their members are left out where they have their default values.
template <class T>
concept MappingPart =
    std::same_as<T, mapping::Mapping> || std::same_as<T, mapping::Field> || std::same_as<T, mapping::DynamicField> ||
    std::same_as<T, mapping::Tokenizer> || std::same_as<T, mapping::Declaration>;

/// Calls `member(name, pointer to it)` for each member.
template <MappingPart Part, class Member>
void for_each_member(Member member) {
  if constexpr (std::same_as<Part, mapping::Mapping>) {
    member("fields", &Part::fields);
    member("undeclared", &Part::undeclared);
    member("dynamic_fields", &Part::dynamic_fields);
    member("tokenizers", &Part::tokenizers);
    member("default_fields", &Part::default_fields);
    member("required_field", &Part::required_field);
    member("measures_documents", &Part::measures_documents);
    member("declaration", &Part::declaration);
  } else if constexpr (std::same_as<Part, mapping::Field>) {
    member("type", &Part::type);
    member("tokenizer", &Part::tokenizer);
    member("lowercase_keys", &Part::lowercase_keys);
    member("date_formats", &Part::date_formats);
    member("searchable", &Part::searchable);
    member("coerce", &Part::coerce);
    member("truncates", &Part::truncates);
    member("takes_arrays", &Part::takes_arrays);
    member("ignore_malformed", &Part::ignore_malformed);
    member("ignore_above", &Part::ignore_above);
    member("null_value", &Part::null_value);
    member("copy_to", &Part::copy_to);
    member("subfields", &Part::subfields);
    member("name", &Part::name);
    member("target", &Part::target);
    member("undeclared", &Part::undeclared);
    member("declaration", &Part::declaration);
  } else if constexpr (std::same_as<Part, mapping::DynamicField>) {
    member("keys", &Part::keys);
    member("other_than_keys", &Part::other_than_keys);
    member("paths", &Part::paths);
    member("other_than_paths", &Part::other_than_paths);
    member("value_types", &Part::value_types);
    member("field", &Part::field);
    member("declaration", &Part::declaration);
  } else if constexpr (std::same_as<Part, mapping::Tokenizer>) {
    member("cut", &Part::cut);
    member("pattern", &Part::pattern);
    member("shortest_gram", &Part::shortest_gram);
    member("longest_gram", &Part::longest_gram);
    member("lowercase", &Part::lowercase);
    member("without_accents", &Part::without_accents);
  } else {
    member("dialect", &Part::dialect);
    member("json", &Part::json);
  }
}

}  // namespace millrace::metastore
