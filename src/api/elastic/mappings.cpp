#include "api/elastic/mappings.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "api/declaration.hpp"

namespace millrace::api::elastic {
namespace {

using mapping::Field;
using mapping::Mapping;
using mapping::Type;
using mapping::Undeclared;
using query::Json;
using query::Options;

constexpr auto elastic = mapping::Dialect::elastic;

/// Queries for places and for nested documents are refused, so those fields need only keep their values.
constexpr auto types = std::to_array<std::pair<std::string_view, Type>>({
    {"alias", Type::alias},
    {"binary", Type::base64},
    {"boolean", Type::boolean},
    {"byte", Type::i8},
    {"constant_keyword", Type::keyword},
    {"date", Type::date_millis},
    {"date_nanos", Type::date_nanos},
    {"double", Type::f64},
    {"flat_object", Type::any},
    {"flattened", Type::any},
    {"float", Type::f64},
    {"geo_point", Type::any},
    {"half_float", Type::f64},
    {"integer", Type::i32},
    {"ip", Type::ip},
    {"keyword", Type::keyword},
    {"long", Type::i64},
    {"match_only_text", Type::text},
    {"nested", Type::object},
    {"object", Type::object},
    {"scaled_float", Type::f64},
    {"short", Type::i16},
    {"text", Type::text},
    {"unsigned_long", Type::u64},
    {"wildcard", Type::keyword},
});

Result<Undeclared> take_dynamic(Options& options) {
  const Json* dynamic = options.take("dynamic");
  if (dynamic == nullptr) {
    return Undeclared::as_outside;
  }
  const std::string_view choice = TRY(query::as_choice(*dynamic, {"true", "runtime", "false", "strict"}));
  return choice == "strict" ? Undeclared::refused : choice == "false" ? Undeclared::only_kept : Undeclared::searchable;
}

Result<> take_analyzer(Options& options, Field& field) {
  const std::string name = TRY(options.text("analyzer", "standard"));
  for (const std::string_view key : {"search_analyzer", "search_quote_analyzer"}) {
    if (TRY(options.text(key, name)) != name) {
      return fail(ErrorKind::unsupported, "[{}] must be the same as [analyzer]", key);
    }
  }
  field.tokenizer = name == "keyword" ? "raw" : name == "simple" ? "letters" : name;
  if (name == "standard" || name == "default") {
    field.tokenizer.clear();
  }
  return {};
}

Result<> take_options_of_type(Options& options, Field& field) {
  if (field.type == Type::text) {
    TRY(take_analyzer(options, field));
  } else if (field.type == Type::keyword) {
    field.tokenizer = TRY(options.text("normalizer", ""));
  } else if (field.type == Type::any) {
    field.tokenizer = "raw";
  } else if (field.type == Type::object) {
    field.undeclared = TRY(take_dynamic(options));
    field.searchable = TRY(options.flag("enabled", true));
  } else if (field.type == Type::alias) {
    field.target = TRY(query::as_text(*TRY(options.require("path"))));
  } else if (field.is_date()) {
    field.date_formats = absl::StrSplit(TRY(options.text("format", "")), "||", absl::SkipEmpty());
  }
  field.truncates = field.type >= Type::i8 && field.type <= Type::f64;
  if (const Json* limit =
          field.type == Type::keyword || field.type == Type::any ? options.take("ignore_above") : nullptr) {
    field.ignore_above = TRY(query::as_count(*limit));
  }
  return {};
}

class MappingsReader {
 public:
  MappingsReader(Mapping& mapping, bool ignore_malformed) : mapping_(mapping), ignore_malformed_(ignore_malformed) {}

  Result<> read(const Json& json) {
    Options options = TRY(Options::of(json));
    mapping_.declaration = declaration_of(elastic, json, {"properties", "dynamic", "dynamic_templates"});
    mapping_.undeclared = TRY(take_dynamic(options));
    if (!TRY(options.flag("enabled", true))) {
      mapping_.undeclared = Undeclared::only_kept;
    }
    TRY(read_properties(options.take("properties"), ""));
    if (const Json* templates = options.take("dynamic_templates")) {
      for (const Json& named : query::as_list(*templates)) {
        const Json& body = *TRY(query::only_member(named));
        TRY(about_field(body.key, read_dynamic_template(body)));
        mapping_.dynamic_fields.back().declaration = declaration_of(elastic, named, {});
      }
    }
    if (const Json* source = options.take("_source")) {
      Options source_options = TRY(Options::of(*source));
      TRY(source_options.choice("enabled", {"true"}));
      source_options.ignore({"mode"});
      source_options.ignore_if_off({"includes", "excludes"});
      TRY(source_options.finish());
    }
    // A string that spells a date is always a string too, and a path is the same field however it is nested.
    options.ignore({"_meta", "_routing", "_data_stream_timestamp", "date_detection", "subobjects"});
    options.ignore_if_off({"numeric_detection", "runtime"});
    return options.finish();
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): the parser bounds the depth.
  Result<> read_properties(const Json* properties, const std::string& prefix) {
    if (properties == nullptr) {
      return {};
    }
    TRY(Options::of(*properties));
    for (const Json& json : properties->children) {
      const std::string path = prefix + json.key;
      Field field;
      TRY(about_field(path, read_field(json, field, &path)));
      mapping_.fields.insert_or_assign(path, std::move(field));
    }
    return {};
  }

  /// Only a field with a path may have others inside it.
  Result<> read_field(const Json& json, Field& field, const std::string* path) {
    Options options = TRY(Options::of(json));
    const std::string name = TRY(options.text("type", path != nullptr ? "object" : "{dynamic_type}"));
    const auto* type = std::ranges::find(types, name, &std::pair<std::string_view, Type>::first);
    if (type != types.end()) {
      field.type = type->second;
      TRY(take_options_of_type(options, field));
    } else if (path != nullptr || name != "{dynamic_type}") {
      return fail(ErrorKind::unsupported, "the type [{}] is not supported", name);
    }
    if (field.type == Type::object && path != nullptr) {
      TRY(read_properties(options.take("properties"), *path + '.'));
    }
    if (const Json* subfields = options.take("fields")) {
      TRY(Options::of(*subfields));
      for (const Json& subfield : subfields->children) {
        TRY(read_field(subfield, field.subfields.emplace_back(Field{.name = subfield.key}), nullptr));
      }
    }
    if (const Json* value = options.take("null_value")) {
      field.null_value = TRY(query::as_text(*value));
    }
    field.copy_to = TRY(options.names("copy_to"));
    field.coerce = TRY(options.flag("coerce", true));
    field.ignore_malformed = TRY(options.flag("ignore_malformed", ignore_malformed_));
    field.declaration = declaration_of(elastic, json, {"properties"});
    // These choose what Elasticsearch builds. Here every field can answer every question.
    options.ignore({"index", "doc_values", "store", "norms", "index_options", "index_phrases", "index_prefixes",
                    "fielddata", "eager_global_ordinals", "term_vector", "position_increment_gap", "meta",
                    "scaling_factor", "depth_limit", "subobjects", "synthetic_source_keep", "time_series_dimension",
                    "time_series_metric"});
    options.ignore_if_off({"split_queries_on_whitespace"});
    return options.finish();
  }
  // NOLINTEND(misc-no-recursion)

  Result<> read_dynamic_template(const Json& json) {
    Options options = TRY(Options::of(json));
    mapping::DynamicField& dynamic = mapping_.dynamic_fields.emplace_back();
    dynamic.keys = TRY(options.names("match"));
    dynamic.other_than_keys = TRY(options.names("unmatch"));
    dynamic.paths = TRY(options.names("path_match"));
    dynamic.other_than_paths = TRY(options.names("path_unmatch"));
    dynamic.value_types = TRY(options.names("match_mapping_type"));
    TRY(options.choice("match_pattern", {"simple"}));
    TRY(read_field(*TRY(options.require("mapping")), dynamic.field, nullptr));
    if (dynamic.field.type == Type::object || dynamic.field.type == Type::alias) {
      return fail(ErrorKind::unsupported, "a dynamic template cannot give an object or an alias");
    }
    // Such a template applies only where a bulk action names it, which none may.
    if (dynamic.keys.empty() && dynamic.paths.empty() && dynamic.value_types.empty()) {
      dynamic.other_than_paths = {"*"};
    }
    return options.finish();
  }

  Mapping& mapping_;
  bool ignore_malformed_;
};

void write_dynamic(JsonWriter& json, Undeclared undeclared) {
  if (undeclared != Undeclared::as_outside) {
    json.member("dynamic", undeclared == Undeclared::refused     ? "strict"
                           : undeclared == Undeclared::only_kept ? "false"
                                                                 : "true");
  }
}

void write_field(JsonWriter& json, const Field& field) {
  if (write_declared(json, field.declaration, elastic) || field.type == Type::object) {
    return;
  }
  json.member("type", field.type == Type::any && field.tokenizer != "raw" ? "object" : elastic_name(field.type));
  if (field.subfields.empty()) {
    return;
  }
  json.key("fields").object([&] {
    for (const Field& subfield : field.subfields) {
      json.key(subfield.name).object([&] { json.member("type", elastic_name(subfield.type)); });
    }
  });
}

// NOLINTBEGIN(misc-no-recursion): the tree's depth is bounded.
void write_properties(JsonWriter& json, const FieldTree& tree) {
  if (tree.children.empty()) {
    return;
  }
  json.key("properties").object([&] {
    for (const FieldTree& child : tree.children) {
      json.key(child.name).object([&] {
        if (child.field != nullptr) {
          write_field(json, *child.field);
        }
        write_properties(json, child);
      });
    }
  });
}
// NOLINTEND(misc-no-recursion)

}  // namespace

Result<> read_mappings(const Json& json, Mapping& mapping, bool ignore_malformed) {
  return MappingsReader(mapping, ignore_malformed).read(json);
}

void write_mappings(JsonWriter& json, const Mapping& mapping) {
  json.object([&] {
    write_dynamic(json, mapping.undeclared);
    write_declared(json, mapping.declaration, elastic);
    if (!mapping.dynamic_fields.empty() && mapping.dynamic_fields.front().declaration.dialect == elastic) {
      json.key("dynamic_templates").array([&] {
        for (const mapping::DynamicField& dynamic : mapping.dynamic_fields) {
          json.raw(dynamic.declaration.json);
        }
      });
    }
    write_properties(json, FieldTree::of(mapping));
  });
}

}  // namespace millrace::api::elastic
