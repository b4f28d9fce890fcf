#include "api/elastic/index_definition.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "api/elastic/mappings.hpp"
#include "mapping/checks.hpp"
#include "metastore/layout.hpp"
#include "query/glob.hpp"

namespace millrace::api::elastic {
namespace {

using mapping::Tokenizer;
using query::Json;
using query::Options;

/// They say how Elasticsearch is to spread, store and limit an index, and change no answer.
constexpr auto inert_settings = std::to_array<std::string_view>({"number_of_*",
                                                                 "auto_expand_replicas",
                                                                 "refresh_interval",
                                                                 "codec",
                                                                 "priority",
                                                                 "translog.*",
                                                                 "merge.*",
                                                                 "sort.*",
                                                                 "routing.*",
                                                                 "store.*",
                                                                 "unassigned.*",
                                                                 "requests.*",
                                                                 "queries.*",
                                                                 "search.*",
                                                                 "indexing.*",
                                                                 "mapping.*.limit",
                                                                 "mapping.total_fields.*",
                                                                 "max_docvalue_fields_search",
                                                                 "max_ngram_diff",
                                                                 "write.*",
                                                                 "replication.*"});

// NOLINTBEGIN(misc-no-recursion): the parser bounds the depth.
/// Settings may be nested or dotted, and may start with `index`. This gives each under its whole name, without that.
void flatten(const Json& json, const std::string& name, Json& flat) {
  if (!json.is_object()) {
    Json& setting = flat.children.emplace_back(json);
    setting.key = name.substr(name.starts_with("index.") ? name.find('.') + 1 : 0);
    return;
  }
  for (const Json& member : json.children) {
    flatten(member, name.empty() ? member.key : name + '.' + member.key, flat);
  }
}

Json flattened(const Json& settings) {
  Json flat{Json::Kind::object, settings.key};
  flatten(settings, "", flat);
  return settings.is_object() ? flat : settings;
}

bool is_typed_leaf(const Json& json) {
  return std::ranges::any_of(json.children, [](const Json& member) {
    return member.key == "type" && member.is_scalar() && member.text != "object" && member.text != "nested";
  });
}

void merge(Json& base, const Json& more) {
  if (base.key == "dynamic_templates" && base.is_array() && more.is_array()) {
    base.children.insert(base.children.begin(), more.children.begin(), more.children.end());
    return;
  }
  if (!base.is_object() || !more.is_object() || is_typed_leaf(base) || is_typed_leaf(more)) {
    base = more;
    return;
  }
  for (const Json& member : more.children) {
    const auto known = std::ranges::find(base.children, member.key, &Json::key);
    known != base.children.end() ? merge(*known, member) : base.children.push_back(member);
  }
}
// NOLINTEND(misc-no-recursion)

Result<Tokenizer> take_tokenizer(Options& options, const std::string& type) {
  if (type == "ngram" || type == "edge_ngram") {
    options.ignore_if_off({"token_chars"});
    return Tokenizer{type == "ngram" ? Tokenizer::Cut::grams : Tokenizer::Cut::leading_grams, "",
                     TRY(options.count("min_gram", 1)), TRY(options.count("max_gram", 2))};
  }
  if (type == "pattern" || type == "simple_pattern_split" || type == "simple_pattern") {
    return Tokenizer{type == "simple_pattern" ? Tokenizer::Cut::matches : Tokenizer::Cut::separators,
                     TRY(options.text("pattern", R"(\W+)"))};
  }
  if (type == "standard" || type == "letter") {
    return Tokenizer{Tokenizer::Cut::matches, std::string(type == "letter" ? R"(\pL+)" : mapping::word_pattern)};
  }
  if (type == "keyword" || type == "whitespace") {
    return *mapping::built_in_tokenizer(type == "keyword" ? "raw" : type);
  }
  return fail(ErrorKind::unsupported, "the tokenizer [{}] is not supported", type);
}

/// `groups` has the settings of each tokenizer, analyzer and normalizer, under names such as `analyzer.paths`.
Result<Tokenizer> read_analyzer(const Json& group, const std::map<std::string, Json>& groups) {
  Options options = TRY(Options::of(group));
  const std::string type = TRY(options.text("type", "custom"));
  const std::string name = type == "custom" ? TRY(options.text("tokenizer", "keyword")) : type;
  Tokenizer tokenizer;
  if (const auto own = groups.find("tokenizer." + name); own != groups.end()) {
    Options cutting = TRY(Options::of(own->second));
    tokenizer = TRY(take_tokenizer(cutting, TRY(cutting.text("type", ""))));
    TRY(cutting.finish());
  } else {
    tokenizer = TRY(take_tokenizer(options, name));
  }
  tokenizer.lowercase = (type == "pattern" || type == "standard") && TRY(options.flag("lowercase", true));
  for (const std::string& filter : TRY(options.names("filter"))) {
    const bool lowers =
        TRY(query::as_choice({Json::Kind::string, "filter", filter}, {"lowercase", "asciifolding"})) == "lowercase";
    (lowers ? tokenizer.lowercase : tokenizer.without_accents) = true;
  }
  options.ignore_if_off({"char_filter"});
  TRY(options.finish());
  return tokenizer;
}

/// Takes the `analysis` settings out of the flat list.
Result<> take_analysis(Json& settings, mapping::Mapping& mapping) {
  constexpr std::string_view prefix = "analysis.";
  std::map<std::string, Json> groups;
  for (const Json& setting : settings.children) {
    if (const std::size_t dot = setting.key.rfind('.'); setting.key.starts_with(prefix) && dot > prefix.size()) {
      const std::string name = setting.key.substr(prefix.size(), dot - prefix.size());
      Json& group = groups.try_emplace(name, Json{Json::Kind::object, name}).first->second;
      group.children.emplace_back(setting).key = setting.key.substr(dot + 1);
    }
  }
  std::erase_if(settings.children, [&](const Json& setting) { return setting.key.starts_with(prefix); });
  for (const auto& [name, group] : groups) {
    if (name.starts_with("analyzer.default")) {
      return fail(ErrorKind::unsupported, "[analysis.{}] is not supported: name an analyzer in each field", name);
    }
    if (name.starts_with("analyzer.") || name.starts_with("normalizer.")) {
      mapping.tokenizers[name.substr(name.find('.') + 1)] = TRY(read_analyzer(group, groups));
    } else if (!name.starts_with("tokenizer.")) {
      return fail(ErrorKind::unsupported, "[analysis.{}] is not supported", name);
    }
  }
  return {};
}

/// Gives the index's choice for `ignore_malformed`.
Result<bool> read_settings(const Json& json, mapping::Mapping& mapping) {
  Json settings = flattened(json);
  std::erase_if(settings.children,
                [](const Json& setting) { return query::fits_any_glob(inert_settings, setting.key); });
  TRY(take_analysis(settings, mapping));
  Options options = TRY(Options::of(settings));
  mapping.default_fields = TRY(options.names("query.default_field"));
  if (std::ranges::contains(mapping.default_fields, "*")) {
    mapping.default_fields.clear();
  }
  const bool ignore_malformed = TRY(options.flag("mapping.ignore_malformed", false));
  TRY(options.choice("max_result_window", {"10000"}));
  TRY(options.choice("default_pipeline", {"_none"}));
  TRY(options.choice("mode", {"standard", "logsdb"}));
  options.ignore_if_off({"hidden"});
  TRY(options.finish());
  return ignore_malformed;
}

}  // namespace

Result<> check_alias_count(std::size_t count) {
  constexpr std::size_t most = 1'000;
  return count <= most ? Result<>() : fail(ErrorKind::invalid_argument, "an index may have at most {} aliases", most);
}

Result<metastore::Alias> take_alias(Options& options) {
  metastore::Alias alias;
  if (const Json* flag = options.take("is_write_index")) {
    alias.takes_writes = TRY(query::as_flag(*flag));
  }
  options.ignore({"routing", "index_routing", "search_routing"});
  options.ignore_if_off({"is_hidden"});
  return alias;
}

Result<IndexDefinition> parse_index_definition(const Json& body) {
  Options options = TRY(Options::of(body));
  mapping::Mapping mapping;
  const Json* settings = options.take("settings");
  const bool ignore_malformed = settings != nullptr && TRY(read_settings(*settings, mapping));
  if (const Json* mappings = options.take("mappings")) {
    TRY(read_mappings(*mappings, mapping, ignore_malformed));
  }
  IndexDefinition definition;
  definition.settings.mapping = TRY(mapping::checked(std::move(mapping)));
  if (const Json* aliases = options.take("aliases")) {
    TRY(Options::of(*aliases));
    TRY(check_alias_count(aliases->children.size()));
    for (const Json& alias : aliases->children) {
      TRY(metastore::check_index_name(alias.key));
      Options alias_options = TRY(Options::of(alias));
      definition.aliases[alias.key] = TRY(take_alias(alias_options));
      TRY(alias_options.finish());
    }
  }
  TRY(options.finish());
  return definition;
}

void lay_over(Json& base, const Json& body) {
  Json layer = body;
  for (Json& member : layer.children) {
    if (member.key == "settings") {
      member = flattened(member);
    }
  }
  merge(base, layer);
}

void write_settings(JsonWriter& json, std::string_view name, const metastore::IndexMetadata& index) {
  const auto created = std::chrono::floor<std::chrono::milliseconds>(index.created_at.time_since_epoch());
  json.key("settings").object([&] {
    json.key("index").object([&] {
      json.member("creation_date", std::to_string(created.count()));
      json.member("number_of_shards", "1");
      json.member("number_of_replicas", "0");
      json.member("provided_name", name);
      json.member("uuid", index.incarnation);
    });
  });
}

void write_aliases(JsonWriter& json, const metastore::Aliases& aliases) {
  json.key("aliases").object([&] {
    for (const auto& [name, alias] : aliases) {
      json.key(name).object([&json, takes_writes = alias.takes_writes] {
        if (takes_writes) {
          json.member("is_write_index", *takes_writes);
        }
      });
    }
  });
}

}  // namespace millrace::api::elastic
