#include "api/quickwit/doc_mapping.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>

#include "api/quickwit/field_mappings.hpp"
#include "config/units.hpp"
#include "mapping/checks.hpp"
#include "query/options.hpp"

namespace millrace::api::quickwit {
namespace {

using metastore::IndexSettings;
using query::Json;
using query::Options;

constexpr std::size_t max_key_fields = 16;
constexpr std::uint64_t most_partitions = 500;

Result<> check_key_fields(std::string_view key, const std::vector<std::string>& fields) {
  if (fields.size() > max_key_fields || std::ranges::contains(fields, "")) {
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

Result<> read_doc_mapping(const Json& json, IndexSettings& settings) {
  Options options = TRY(Options::of(json));
  mapping::Mapping fields = TRY(take_field_mappings(options));
  if (const Json* field = options.take("timestamp_field")) {
    settings.timestamp_field = TRY(query::as_text(*field));
    if (const mapping::Field* declared = fields.find(field->text); declared != nullptr && !declared->is_date()) {
      return fail(ErrorKind::invalid_argument, "[timestamp_field] is [{}], which is not a datetime", field->text);
    }
    fields.required_field = fields.fields.contains(field->text) ? settings.timestamp_field : std::nullopt;
  }
  settings.mapping = TRY(mapping::checked(std::move(fields)));
  if (const Json* tags = options.take("tag_fields")) {
    for (const Json& field : query::as_list(*tags)) {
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
  return options.finish();
}

void write_doc_mapping(JsonWriter& json, const IndexSettings& settings) {
  json.object([&] {
    write_field_mappings(json, *settings.mapping);
    json.member("timestamp_field", settings.timestamp_field);
    json.key("tag_fields").values(settings.tag_fields);
    json.member("partition_key", fmt::to_string(fmt::join(settings.partition_fields, ",")));
    json.member("max_num_partitions", settings.max_partitions);
  });
}

}  // namespace millrace::api::quickwit
