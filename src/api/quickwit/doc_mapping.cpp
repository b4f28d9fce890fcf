#include "api/quickwit/doc_mapping.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>

#include "config/units.hpp"
#include "query/options.hpp"

namespace millrace::api::quickwit {
namespace {

using metastore::IndexSettings;
using query::Json;
using query::Options;

constexpr std::size_t max_key_fields = 16;
constexpr std::uint64_t most_partitions = 500;

Result<> check_fields(const Json& fields);

// NOLINTBEGIN(misc-no-recursion): the parser bounds the depth.
Result<> check_field(const Json& field) {
  Options options = TRY(Options::of(field));
  TRY(query::as_text(*TRY(options.require("name"))));
  TRY(query::as_choice(*TRY(options.require("type")),
                       {"text", "i64", "u64", "f64", "bool", "datetime", "json", "object", "array<text>", "array<i64>",
                        "array<u64>", "array<f64>", "array<bool>", "array<datetime>", "array<json>"}));
  TRY(options.choice("tokenizer", {"default", "raw"}));
  TRY(options.choice("stored", {"true"}));
  TRY(options.choice("expand_dots", {"true"}));
  TRY(options.flag("fast", true));
  if (const Json* formats = options.take("input_formats")) {
    for (const Json& format : query::as_list(*formats)) {
      TRY(query::as_choice(format, {"rfc3339", "iso8601"}));
    }
  }
  if (const Json* children = options.take("field_mappings")) {
    TRY(check_fields(*children));
  }
  options.ignore({"description", "indexed", "record", "fieldnorms", "fast_precision"});
  return options.finish();
}

Result<> check_fields(const Json& fields) {
  for (const Json& field : query::as_list(fields)) {
    TRY(check_field(field));
  }
  return {};
}
// NOLINTEND(misc-no-recursion)

Result<> check_key_fields(std::string_view key, const std::vector<std::string>& fields) {
  if (fields.size() > max_key_fields || std::ranges::count(fields, "") > 0) {
    return fail(ErrorKind::invalid_argument, "[{}] must name at most {} fields, none of them empty", key,
                max_key_fields);
  }
  return {};
}

/// A list of fields, `hash_mod(FIELD, N)` or `hash_mod((FIELD, ...), N)`.
Result<> read_partition_key(const std::string& text, IndexSettings& settings) {
  absl::string_view fields = absl::StripAsciiWhitespace(text);
  if (fields.empty()) {
    return {};
  }
  if (fields.back() == ')' && fields.rfind(',') != absl::string_view::npos &&
      absl::ConsumePrefix(&fields, "hash_mod(")) {
    fields.remove_suffix(1);
    const std::size_t comma = fields.rfind(',');
    const std::uint64_t modulus =
        TRY(config::parse_count(std::string(absl::StripAsciiWhitespace(fields.substr(comma + 1)))));
    settings.max_partitions = std::min(settings.max_partitions, modulus);
    fields = absl::StripSuffix(absl::StripPrefix(absl::StripAsciiWhitespace(fields.substr(0, comma)), "("), ")");
  }
  if (fields.find_first_of("()") != absl::string_view::npos) {
    return fail(ErrorKind::unsupported, "[partition_key] must be a list of fields, or one hash_mod of such a list");
  }
  for (const absl::string_view field : absl::StrSplit(fields, ',')) {
    settings.partition_fields.emplace_back(absl::StripAsciiWhitespace(field));
  }
  return check_key_fields("partition_key", settings.partition_fields);
}

}  // namespace

Result<> read_doc_mapping(const Json& mapping, IndexSettings& settings) {
  Options options = TRY(Options::of(mapping));
  TRY(options.choice("mode", {"dynamic"}));
  if (const Json* fields = options.take("field_mappings")) {
    TRY(check_fields(*fields));
    settings.field_mappings = to_json(*fields);
  }
  if (const Json* field = options.take("timestamp_field")) {
    settings.timestamp_field = TRY(query::as_text(*field));
  }
  if (const Json* fields = options.take("tag_fields")) {
    for (const Json& field : query::as_list(*fields)) {
      settings.tag_fields.push_back(TRY(query::as_text(field)));
    }
    TRY(check_key_fields("tag_fields", settings.tag_fields));
  }
  settings.max_partitions = TRY(options.count("max_num_partitions", settings.max_partitions));
  if (settings.max_partitions == 0 || settings.max_partitions > most_partitions) {
    return fail(ErrorKind::invalid_argument, "[max_num_partitions] must be from 1 to {}", most_partitions);
  }
  TRY(read_partition_key(TRY(options.text("partition_key", "")), settings));
  options.ignore({"doc_mapping_uid", "index_field_presence", "store_source"});
  options.ignore_if_off({"store_document_size", "tokenizers"});
  return options.finish();
}

void write_doc_mapping(JsonWriter& json, const IndexSettings& settings) {
  json.object([&] {
    json.member("mode", "dynamic");
    json.key("field_mappings").raw(settings.field_mappings);
    json.key("timestamp_field");
    settings.timestamp_field ? json.value(*settings.timestamp_field) : json.null();
    json.key("tag_fields").array([&] {
      for (const std::string& field : settings.tag_fields) {
        json.value(field);
      }
    });
    json.member("partition_key", fmt::to_string(fmt::join(settings.partition_fields, ",")));
    json.member("max_num_partitions", settings.max_partitions);
  });
}

}  // namespace millrace::api::quickwit
