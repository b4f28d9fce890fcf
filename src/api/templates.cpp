#include "api/templates.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "api/quickwit/index_config.hpp"
#include "mapping/checks.hpp"
#include "query/glob.hpp"

namespace millrace::api {
namespace {

using elastic::IndexDefinition;
using query::Json;
using query::Options;

constexpr std::string_view suffix = ".json";

std::string folder_of(TemplateKind kind) {
  constexpr auto names = std::to_array<std::string_view>({"composable", "component", "legacy", "quickwit"});
  return fmt::format("_templates/{}/", names.at(static_cast<std::size_t>(kind)));
}

Result<std::string> key_of(TemplateKind kind, const std::string& name) {
  static const RE2 allowed("[A-Za-z0-9][A-Za-z0-9_.@+-]{0,199}");
  if (!RE2::FullMatch(name, allowed)) {
    return fail(ErrorKind::invalid_argument,
                "invalid template name [{}]: it takes up to 200 letters, digits and, after the first, any of _ . @ + -",
                name);
  }
  return folder_of(kind) + name + std::string(suffix);
}

/// A template, with what says where it applies taken out.
struct Template {
  [[nodiscard]] bool fits(std::string_view index) const {
    const auto excludes = [&](auto& pattern) {
      return pattern.starts_with('-') && query::fits_glob(pattern.substr(1), index);
    };
    return query::fits_any_glob(patterns, index) && std::ranges::none_of(patterns, excludes);
  }

  TemplateKind kind = TemplateKind::composable;
  std::vector<std::string> patterns = {};
  double priority = 0;
  std::vector<std::string> components = {};
  std::vector<std::string> optional_components = {};
  Json body{Json::Kind::object, "the template"};
};

Result<Template> parse_template(TemplateKind kind, const Json& json) {
  Options options = TRY(Options::of(json));
  Template parsed{kind};
  if (kind != TemplateKind::component) {
    parsed.patterns = TRY(query::as_names(
        *TRY(options.require(kind == TemplateKind::quickwit ? "index_id_patterns" : "index_patterns"))));
    parsed.priority = TRY(options.number(kind == TemplateKind::legacy ? "order" : "priority", 0));
  }
  if (kind == TemplateKind::legacy || kind == TemplateKind::quickwit) {
    for (const char* key : {"settings", "mappings", "aliases", "doc_mapping", "indexing_settings", "ingest_settings",
                            "search_settings", "retention"}) {
      if (const Json* part = options.take(key)) {
        parsed.body.children.push_back(*part);
      }
    }
  } else if (const Json* body = options.take("template")) {
    parsed.body = *body;
  }
  if (kind == TemplateKind::composable) {
    parsed.components = TRY(options.names("composed_of"));
    parsed.optional_components = TRY(options.names("ignore_missing_component_templates"));
    // An index is already what a data stream is for: one name, append-only, and cut into parts by time.
    options.ignore({"data_stream"});
    TRY(options.choice("allow_auto_create", {"true"}));
  }
  options.ignore({"version", "_meta", "deprecated", "template_id", "description"});
  TRY(options.finish());
  return parsed;
}

/// Of Elasticsearch's templates, the later are laid over the earlier.
Result<IndexDefinition> combine(storage::Storage& storage, std::span<const Template> templates, const Json& request) {
  Json body{Json::Kind::object, request.key};
  for (const Template& layer : templates) {
    if (layer.kind == TemplateKind::quickwit) {
      Json config = layer.body;
      config.children.push_back({Json::Kind::string, "index_id", "any"});
      IndexDefinition own = TRY(elastic::parse_index_definition(request));
      metastore::IndexSettings settings = TRY(quickwit::parse_index_config(config)).settings;
      settings.mapping = TRY(mapping::extended(*settings.mapping, *own.settings.mapping));
      return IndexDefinition{std::move(settings), std::move(own.aliases)};
    }
    for (const std::string& name : layer.components) {
      const Templates found = TRY(read_templates(storage, TemplateKind::component, name));
      if (found.contains(name)) {
        elastic::lay_over(body, TRY(parse_template(TemplateKind::component, found.at(name))).body);
      } else if (!std::ranges::contains(layer.optional_components, name)) {
        return fail(ErrorKind::invalid_argument, "there is no component template [{}]", name);
      }
    }
    elastic::lay_over(body, layer.body);
  }
  elastic::lay_over(body, request);
  return elastic::parse_index_definition(body);
}

/// By rising priority, and then by name.
Result<std::vector<Template>> fitting(storage::Storage& storage, std::initializer_list<TemplateKind> kinds,
                                      std::string_view index) {
  std::multimap<double, Template> found;
  for (const TemplateKind kind : kinds) {
    for (const auto& [name, json] : TRY(read_templates(storage, kind))) {
      if (Template parsed = TRY(parse_template(kind, json)); parsed.fits(index)) {
        found.emplace(parsed.priority, std::move(parsed));
      }
    }
  }
  std::vector<Template> templates;
  for (auto& [priority, parsed] : found) {
    templates.push_back(std::move(parsed));
  }
  return templates;
}

}  // namespace

Result<Templates> read_templates(storage::Storage& storage, TemplateKind kind, std::string_view patterns) {
  const std::string folder = folder_of(kind);
  const std::vector<std::string> wanted = TRY(query::as_names({Json::Kind::string, "name", std::string(patterns)}));
  Templates templates;
  for (const storage::ListedObject& object : TRY(storage.list(folder))) {
    const std::string name = object.key.substr(folder.size(), object.key.size() - folder.size() - suffix.size());
    if (!object.key.ends_with(suffix) || !query::fits_any_glob(wanted, name)) {
      continue;
    }
    const Result<storage::VersionedBytes> stored = storage.get(object.key);
    if (stored || stored.error().kind != ErrorKind::not_found) {
      Result<Json> json = query::parse_json(TRY(stored).bytes, object.key);
      templates[name] = TRY(json ? std::move(json) : fail(ErrorKind::damaged, "{}", json.error().message));
    }
  }
  return templates;
}

Result<> put_template(storage::Storage& storage, TemplateKind kind, const std::string& name, const Json& body,
                      bool may_exist) {
  const std::string key = TRY(key_of(kind, name));
  const Template parsed = TRY(parse_template(kind, body));
  TRY(combine(storage, {&parsed, 1}, {Json::Kind::object, "the template"}));
  const std::vector<storage::ListedObject> stored = TRY(storage.list(folder_of(kind)));
  if (stored.size() >= max_templates_of_a_kind && !std::ranges::contains(stored, key, &storage::ListedObject::key)) {
    return fail(ErrorKind::invalid_argument, "there may be at most {} templates of a kind", max_templates_of_a_kind);
  }
  if (may_exist) {
    return storage.put(key, to_json(body));
  }
  const Result<storage::Version> created = storage.put_if(key, to_json(body), std::nullopt);
  if (!created && created.error().kind == ErrorKind::conflict) {
    return fail(ErrorKind::conflict, "the template [{}] exists already", name);
  }
  return created.transform([](const storage::Version& /*version*/) {});
}

Result<> delete_template(storage::Storage& storage, TemplateKind kind, const std::string& name) {
  for (const auto& [user, json] :
       TRY(kind == TemplateKind::component ? read_templates(storage, TemplateKind::composable) : Templates())) {
    if (std::ranges::contains(TRY(parse_template(TemplateKind::composable, json)).components, name)) {
      return fail(ErrorKind::invalid_argument, "the component template [{}] is in use by [{}]", name, user);
    }
  }
  return storage.remove(TRY(key_of(kind, name)));
}

Result<IndexDefinition> define_index(storage::Storage& storage, const std::string& index, const Json& request) {
  const std::vector<Template> current =
      TRY(fitting(storage, {TemplateKind::quickwit, TemplateKind::composable}, index));
  if (!current.empty()) {
    return combine(storage, {&current.back(), 1}, request);
  }
  return combine(storage, TRY(fitting(storage, {TemplateKind::legacy}, index)), request);
}

}  // namespace millrace::api
