#include "api/quickwit/index_config.hpp"

#include "api/quickwit/doc_mapping.hpp"
#include "api/quickwit/field_mappings.hpp"
#include "config/units.hpp"
#include "mapping/checks.hpp"
#include "metastore/layout.hpp"
#include "query/options.hpp"

namespace millrace::api::quickwit {
namespace {

using metastore::IndexSettings;
using query::Json;
using query::Options;

constexpr std::uint64_t longest_commit_timeout = 86'400;

template <class Parse>
auto take_parsed(Options& options, std::string_view key, Parse parse)
    -> Result<std::optional<typename decltype(parse(""))::value_type>> {
  const Json* value = options.take(key);
  if (value == nullptr) {
    return std::nullopt;
  }
  const auto parsed = parse(TRY(query::as_text(*value)));
  if (!parsed) {
    return fail(ErrorKind::invalid_argument, "[{}]: {}", key, parsed.error().message);
  }
  return *parsed;
}

Result<> read_merge_policy(const Json& json, IndexSettings& settings) {
  Options policy = TRY(Options::of(json));
  settings.merge = TRY(policy.choice("type", {"stable_log", "limit_merge", "no_merge"})) != "no_merge";
  settings.maturation_period = TRY(take_parsed(policy, "maturation_period", config::parse_duration));
  policy.ignore({"min_level_num_docs", "merge_factor", "max_merge_factor", "max_merge_ops"});
  return policy.finish();
}

Result<> read_indexing_settings(const Json& json, IndexSettings& settings) {
  Options options = TRY(Options::of(json));
  if (const Json* timeout = options.take("commit_timeout_secs")) {
    const std::uint64_t seconds = TRY(query::as_count(*timeout));
    if (seconds > longest_commit_timeout) {
      return fail(ErrorKind::invalid_argument, "[commit_timeout_secs] must be at most {}", longest_commit_timeout);
    }
    settings.publish_interval = std::chrono::seconds(seconds);
  }
  settings.split_documents = TRY(take_parsed(options, "split_num_docs_target", config::parse_count));
  if (const Json* policy = options.take("merge_policy")) {
    TRY(read_merge_policy(*policy, settings));
  }
  options.ignore({"resources", "docstore_compression_level", "docstore_blocksize"});
  return options.finish();
}

Result<> read_retention(const Json& json, metastore::Retention& retention) {
  Options options = TRY(Options::of(json));
  retention.period = TRY(take_parsed(options, "period", config::parse_duration));
  retention.max_bytes = TRY(take_parsed(options, "max_size", config::parse_size));
  options.ignore({"schedule"});
  TRY(options.finish());
  if (retention.period == Duration::zero() || (!retention.period && !retention.max_bytes)) {
    return fail(ErrorKind::invalid_argument, "[retention] needs a [period] above zero, or a [max_size]");
  }
  return {};
}

Result<> read_search_settings(const Json& json, IndexSettings& settings) {
  Options options = TRY(Options::of(json));
  mapping::Mapping mapping = *settings.mapping;
  mapping.default_fields = TRY(options.names("default_search_fields"));
  for (const std::string& name : mapping.default_fields) {
    TRY(check_default_field(mapping, name));
  }
  settings.mapping = TRY(mapping::checked(std::move(mapping)));
  return options.finish();
}

void write_indexing_settings(JsonWriter& json, const IndexSettings& settings) {
  if (settings.publish_interval) {
    json.member("commit_timeout_secs", std::chrono::floor<std::chrono::seconds>(*settings.publish_interval).count());
  }
  if (settings.split_documents) {
    json.member("split_num_docs_target", *settings.split_documents);
  }
  json.key("merge_policy").object([&] {
    json.member("type", settings.merge ? "stable_log" : "no_merge");
    if (settings.maturation_period) {
      json.member("maturation_period", config::spell_duration(*settings.maturation_period));
    }
  });
}

void write_retention(JsonWriter& json, const metastore::Retention& retention) {
  if (retention == metastore::Retention()) {
    json.null();
    return;
  }
  json.object([&] {
    if (retention.period) {
      json.member("period", config::spell_duration(*retention.period));
    }
    if (retention.max_bytes) {
      json.member("max_size", fmt::format("{}B", *retention.max_bytes));
    }
  });
}

}  // namespace

Result<IndexConfig> parse_index_config(const Json& config) {
  Options options = TRY(Options::of(config));
  IndexConfig parsed{TRY(query::as_text(*TRY(options.require("index_id")))), {}};
  TRY(metastore::check_index_name(parsed.index));
  if (const Json* mapping = options.take("doc_mapping")) {
    TRY(read_doc_mapping(*mapping, parsed.settings));
  }
  if (const Json* indexing = options.take("indexing_settings")) {
    TRY(read_indexing_settings(*indexing, parsed.settings));
  }
  if (const Json* search = options.take("search_settings")) {
    TRY(read_search_settings(*search, parsed.settings));
  }
  if (const Json* retention = options.take("retention")) {
    TRY(read_retention(*retention, parsed.settings.retention));
  }
  options.ignore({"version", "ingest_settings"});
  TRY(options.finish());
  return parsed;
}

void write_index_config(JsonWriter& json, std::string_view index, const IndexSettings& settings) {
  json.object([&] {
    json.member("version", "0.9");
    json.member("index_id", index);
    write_doc_mapping(json.key("doc_mapping"), settings);
    json.key("indexing_settings").object([&] { write_indexing_settings(json, settings); });
    json.key("search_settings").object([&] {
      json.key("default_search_fields").values(settings.mapping->default_fields);
    });
    write_retention(json.key("retention"), settings.retention);
  });
}

}  // namespace millrace::api::quickwit
