#include "api/quickwit/field_mappings.hpp"

#include <algorithm>
#include <array>

#include "api/declaration.hpp"

namespace millrace::api::quickwit {
namespace {

using mapping::Field;
using mapping::Mapping;
using mapping::Tokenizer;
using mapping::Type;
using mapping::Undeclared;
using query::Json;
using query::Options;
using NamedType = std::pair<std::string_view, Type>;

constexpr auto quickwit = mapping::Dialect::quickwit;

/// A type is written by the first name that it has here.
constexpr auto types = std::to_array<NamedType>({
    {"text", Type::text},
    {"i64", Type::i64},
    {"u64", Type::u64},
    {"f64", Type::f64},
    {"bool", Type::boolean},
    {"ip", Type::ip},
    {"bytes", Type::base64},
    {"datetime", Type::date_nanos},
    {"json", Type::any},
    {"object", Type::object},
    {"concatenate", Type::text},
    {"text", Type::keyword},
    {"i64", Type::i8},
    {"i64", Type::i16},
    {"i64", Type::i32},
    {"datetime", Type::date_millis},
});

using Renaming = std::pair<std::string_view, std::string_view>;

constexpr auto tokenizers = std::to_array<Renaming>({
    {"default", "words"},
    {"chinese_compatible", "words"},
    {"raw_lowercase", "lowercase"},
    {"source_code_default", "source_code"},
});

Result<> take_tokenizer(Options& options, Field& field) {
  // A field that is not indexed is searched in its column, by whole values.
  const bool is_whole = field.type == Type::any || !TRY(options.flag("indexed", true));
  const std::string name = TRY(options.text("tokenizer", is_whole ? "raw" : "default"));
  const auto* renamed = std::ranges::find(tokenizers, name, &Renaming::first);
  field.tokenizer = renamed != tokenizers.end() ? renamed->second : name;
  if (name == "raw" && field.type == Type::text) {
    field.type = Type::keyword;
    field.tokenizer.clear();
  }
  TRY(options.choice("expand_dots", {"true"}));
  if (const Json* fast = options.take("fast"); fast != nullptr && fast->is_object()) {
    Options column = TRY(Options::of(*fast));
    field.lowercase_keys = TRY(column.choice("normalizer", {"raw", "lowercase"})) == "lowercase";
    TRY(column.finish());
  }
  return {};
}

/// A value comes back as it was sent, so the format that it is wanted in must be one that it can be sent in.
Result<> take_formats(Options& options, Field& field) {
  if (field.type == Type::base64) {
    const std::string_view format = TRY(options.choice("input_format", {"base64", "hex"}));
    field.type = format == "hex" ? Type::hex : Type::base64;
    TRY(options.choice("output_format", {format}));
  } else if (field.is_date()) {
    const Json* formats = options.take("input_formats");
    for (const Json& format : query::as_list(formats)) {
      field.date_formats.push_back(TRY(query::as_text(format)));
    }
    if (field.date_formats.empty()) {
      field.date_formats = {"rfc3339", "unix_timestamp"};
    }
    const std::string output = TRY(options.text("output_format", field.date_formats.front()));
    const auto gives_output = [&](const std::string& input) {
      return output.starts_with(input) || (output == "rfc3339" && input == "iso8601");
    };
    if (std::ranges::none_of(field.date_formats, gives_output)) {
      return fail(ErrorKind::unsupported, "[output_format] must be one of [input_formats]: dates come back as sent");
    }
    // Seconds are Quickwit's default, which few choose, so only milliseconds cut digits off.
    if (TRY(options.choice("fast_precision", {"seconds", "milliseconds", "microseconds", "nanoseconds"})) ==
        "milliseconds") {
      field.type = Type::date_millis;
    }
  } else {
    field.coerce = TRY(options.flag("coerce", true));
    TRY(options.choice("output_format", {"number"}));
  }
  return {};
}

Result<> take_options(Options& options, Field& field) {
  TRY(field.type == Type::text || field.type == Type::any ? take_tokenizer(options, field)
                                                          : take_formats(options, field));
  TRY(options.choice("stored", {"true"}));
  // These choose what Quickwit builds. Here every field can answer every question.
  options.ignore({"description", "indexed", "fast", "record", "fieldnorms"});
  return options.finish();
}

Result<> read_tokenizer(const Json& json, Mapping& mapping) {
  Options options = TRY(Options::of(json));
  Tokenizer& tokenizer = mapping.tokenizers[TRY(query::as_text(*TRY(options.require("name"))))];
  const std::string_view type =
      TRY(query::as_choice(*TRY(options.require("type")), {"simple", "source_code", "regex", "ngram"}));
  if (type == "ngram") {
    tokenizer.cut = TRY(options.flag("prefix_only", false)) ? Tokenizer::Cut::leading_grams : Tokenizer::Cut::grams;
    tokenizer.shortest_gram = TRY(query::as_count(*TRY(options.require("min_gram"))));
    tokenizer.longest_gram = TRY(query::as_count(*TRY(options.require("max_gram"))));
  } else {
    tokenizer.cut = type == "source_code" ? Tokenizer::Cut::identifiers : Tokenizer::Cut::matches;
    tokenizer.pattern =
        type == "regex" ? TRY(query::as_text(*TRY(options.require("pattern")))) : std::string(mapping::word_pattern);
  }
  for (const std::string& name : TRY(options.names("filters"))) {
    TRY(query::as_choice({Json::Kind::string, "filters", name}, {"lower_caser", "ascii_folding", "remove_long"}));
    tokenizer.lowercase |= name == "lower_caser";
    tokenizer.without_accents |= name == "ascii_folding";
  }
  return options.finish();
}

class FieldsReader {
 public:
  explicit FieldsReader(Mapping& mapping) : mapping_(mapping) {}

  Result<> read(const Json& list) {
    TRY(read_list(list, ""));
    for (const auto& [source, target] : copies_) {
      if (!mapping_.fields.contains(source) || mapping_.fields.at(source).type == Type::object) {
        return fail(ErrorKind::invalid_argument, "[{}] concatenates [{}], which is not a declared field", target,
                    source);
      }
      mapping_.fields.at(source).copy_to.push_back(target);
    }
    return {};
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): the parser bounds the depth.
  Result<> read_list(const Json& list, const std::string& prefix) {
    for (const Json& json : query::as_list(list)) {
      Options options = TRY(Options::of(json));
      const std::string path = prefix + TRY(query::as_text(*TRY(options.require("name"))));
      const auto [field, is_new] = mapping_.fields.try_emplace(path);
      field->second.declaration = declaration_of(quickwit, json, {"name", "field_mappings"});
      TRY(about_field(path, is_new ? take_field(options, path, field->second)
                                   : fail(ErrorKind::invalid_argument, "it is declared twice")));
    }
    return {};
  }

  Result<> take_field(Options& options, const std::string& path, Field& field) {
    constexpr std::string_view array = "array<";
    const std::string given = TRY(query::as_text(*TRY(options.require("type"))));
    const bool is_array = given.starts_with(array) && given.ends_with('>');
    const std::string name = is_array ? given.substr(array.size(), given.size() - array.size() - 1) : given;
    const auto* type = std::ranges::find(types, name, &NamedType::first);
    if (type == types.end()) {
      return fail(ErrorKind::unsupported, "the type [{}] is not supported", given);
    }
    field.type = type->second;
    field.takes_arrays = is_array || field.type == Type::any || field.type == Type::object;
    if (field.type == Type::object) {
      TRY(read_list(*TRY(options.require("field_mappings")), path + '.'));
    } else if (name == "concatenate") {
      TRY(take_sources(options, path));
    }
    return take_options(options, field);
  }
  // NOLINTEND(misc-no-recursion)

  Result<> take_sources(Options& options, const std::string& path) {
    for (std::string& source : TRY(options.names("concatenate_fields"))) {
      copies_.emplace_back(std::move(source), path);
    }
    if (TRY(options.flag("include_dynamic_fields", false))) {
      mapping_.dynamic_fields.resize(1);
      mapping_.dynamic_fields.front().field.copy_to.push_back(path);
    }
    return {};
  }

  Mapping& mapping_;
  std::vector<std::pair<std::string, std::string>> copies_;
};

void write_field(JsonWriter& json, const Field& field) {
  if (write_declared(json, field.declaration, quickwit)) {
    return;
  }
  const auto* named = std::ranges::find(types, field.type, &NamedType::second);
  const std::string_view type = named != types.end() ? named->first : "json";
  json.member("type", field.type == Type::object ? std::string(type) : fmt::format("array<{}>", type));
  if (field.type == Type::keyword) {
    json.member("tokenizer", "raw");
  }
  if (field.is_date() && !field.date_formats.empty()) {
    json.key("input_formats").values(field.date_formats);
  }
}

// NOLINTBEGIN(misc-no-recursion): the tree's depth is bounded.
void write_fields(JsonWriter& json, const FieldTree& tree) {
  json.key("field_mappings").array([&] {
    for (const FieldTree& child : tree.children) {
      static const Field object{Type::object};
      const Field& field = child.field != nullptr ? *child.field : object;
      if (field.type == Type::alias) {
        continue;
      }
      json.object([&] {
        json.member("name", child.name);
        write_field(json, field);
        if (field.type == Type::object) {
          write_fields(json, child);
        }
      });
    }
  });
}
// NOLINTEND(misc-no-recursion)

}  // namespace

Result<Mapping> take_field_mappings(Options& doc_mapping) {
  Mapping mapping;
  Json declared{Json::Kind::object};
  const std::string_view mode = TRY(doc_mapping.choice("mode", {"dynamic", "lenient", "strict"}));
  if (mode != "dynamic") {
    mapping.undeclared = mode == "strict" ? Undeclared::refused : Undeclared::only_kept;
  }
  if (const Json* dynamic = doc_mapping.take("dynamic_mapping")) {
    Options options = TRY(Options::of(*dynamic));
    TRY(about_field("dynamic_mapping", take_options(options, mapping.dynamic_fields.emplace_back().field)));
    mapping.dynamic_fields.front().declaration = declaration_of(quickwit, *dynamic, {});
    declared.children.push_back(*dynamic);
  }
  if (const Json* tokenizers = doc_mapping.take("tokenizers")) {
    for (const Json& tokenizer : query::as_list(*tokenizers)) {
      TRY(read_tokenizer(tokenizer, mapping));
    }
    declared.children.push_back(*tokenizers);
  }
  if (const Json* fields = doc_mapping.take("field_mappings")) {
    TRY(FieldsReader(mapping).read(*fields));
  }
  mapping.measures_documents = TRY(doc_mapping.flag("store_document_size", false));
  if (!declared.children.empty()) {
    mapping.declaration = declaration_of(quickwit, declared, {});
  }
  return mapping;
}

void write_field_mappings(JsonWriter& json, const Mapping& mapping) {
  json.member("mode", mapping.undeclared == Undeclared::refused     ? "strict"
                      : mapping.undeclared == Undeclared::only_kept ? "lenient"
                                                                    : "dynamic");
  write_fields(json, FieldTree::of(mapping));
  write_declared(json, mapping.declaration, quickwit);
  json.member("store_document_size", mapping.measures_documents);
}

Result<> check_default_field(const Mapping& mapping, const std::string& name) {
  const Field* field = mapping.find(name);
  const auto outer = mapping.fields.find(name.substr(0, name.rfind('.')));
  const bool inside_value = outer != mapping.fields.end() && outer->second.type != Type::object;
  if (field == nullptr && (inside_value || mapping.undeclared_at(name) != Undeclared::searchable)) {
    return fail(ErrorKind::invalid_argument, "unknown default search field `{}`", name);
  }
  const mapping::Declaration declaration = field != nullptr ? field->declaration
                                           : mapping.dynamic_fields.empty()
                                               ? mapping::Declaration()
                                               : mapping.dynamic_fields.front().declaration;
  const Json declared = TRY(query::parse_body(declaration.json));
  if (!TRY(TRY(Options::of(declared)).flag("indexed", true))) {
    return fail(ErrorKind::invalid_argument, "default search field `{}` is not indexed", name);
  }
  return {};
}

}  // namespace millrace::api::quickwit
