#include <algorithm>
#include <functional>

#include "api/administration.hpp"
#include "api/elastic/index_definition.hpp"
#include "api/elastic/mappings.hpp"
#include "api/field_survey.hpp"
#include "api/routes.hpp"
#include "mapping/checks.hpp"
#include "metastore/layout.hpp"

namespace millrace::api::elastic {
namespace {

using metastore::MetadataPointer;

Result<> check_alias_names(const access::Caller& caller, const query::Json& definition) {
  for (const query::Json& member : definition.children) {
    for (const query::Json& alias : member.children) {
      TRY(member.key == "aliases" ? caller.check_name(alias.key) : Result<>());
    }
  }
  return {};
}

Result<> create(Call& call) {
  const std::string name(call.path("index"));
  ignore_timeouts(call.url());
  TRY(call.url().finish());
  if (const Result<> named = metastore::check_index_name(name); !named) {
    call.refuse({400, "invalid_index_name_exception", named.error().message});
    return {};
  }
  const auto reply = [call = call.shared_from_this(), name](const Result<MetadataPointer>& created) {
    if (created) {
      call->reply(fmt::format(R"({{"acknowledged":true,"shards_acknowledged":true,"index":"{}"}})", name));
    } else if (created.error().kind == ErrorKind::conflict) {
      call->refuse({400, "resource_already_exists_exception", fmt::format("index [{}] already exists", name)});
    } else {
      call->refuse(created.error());
    }
  };
  query::Json body = TRY(call.take_json());
  TRY(check_alias_names(call.caller(), body));
  create_index(call.services, name, std::move(body), metastore::CreateIndex::IfExists::fail, reply);
  return {};
}

/// As in Elasticsearch by default, only an index's own name deletes it.
Result<> remove(Call& call) {
  const std::vector<std::string> names =
      TRY(query::as_names({query::Json::Kind::string, "", std::string(call.path("index"))}));
  for (const std::string& name : names) {
    if (name == "_all" || name.contains('*') || call.services.catalog.aliases()->contains(name)) {
      return fail(ErrorKind::invalid_argument, "[{}] is a pattern or an alias: name each index to delete", name);
    }
  }
  if (names.empty()) {
    return fail(ErrorKind::invalid_argument, "name each index to delete");
  }
  IndexOperations deletions;
  for (const NamedIndex& index : TRY(take_indexes(call, call.path("index")))) {
    deletions.emplace_back(index.name, metastore::DeleteIndex{});
  }
  commit_each(call, std::move(deletions), [&call] { return acknowledge(call); });
  return {};
}

Result<> exists(Call& call) {
  call.reply("{}", TRY(take_indexes(call, call.path("index"))).empty() ? 404 : 200);
  return {};
}

/// With `whole`, it also gives the aliases and settings.
Result<> get_mappings(bool whole, Call& call) {
  call.url().ignore_if_off({"flat_settings", "include_defaults"});
  const std::vector<NamedIndex> indexes = TRY(take_indexes(call, call.path("index")));
  survey_fields(call, indexes, {}, [&call, indexes, whole](const std::vector<FieldSurvey>& surveys) {
    return call.reply_with([&](JsonWriter& json) {
      for (std::size_t place = 0; const NamedIndex& index : indexes) {
        json.key(index.name).object([&] {
          if (whole) {
            write_aliases(json, reachable_aliases(call.caller(), *index.metadata));
            write_settings(json, index.name, *index.metadata);
          }
          write_mappings(json.key("mappings"), with_found_fields(*index.metadata->settings.mapping, surveys[place++]));
        });
      }
    });
  });
  return {};
}

Result<> put_mapping(Call& call) {
  mapping::Mapping more;
  TRY(read_mappings(TRY(call.take_json()), more));
  const mapping::MappingPointer shared(std::move(more));
  IndexOperations extensions;
  for (const NamedIndex& index : TRY(take_indexes(call, call.path("index")))) {
    TRY(mapping::extended(*index.metadata->settings.mapping, *shared));  // So that it changes all or none.
    extensions.emplace_back(index.name, metastore::ExtendMapping{shared});
  }
  commit_each(call, std::move(extensions), [&call] { return acknowledge(call); });
  return {};
}

Result<> get_settings(Call& call) {
  call.url().ignore_if_off({"flat_settings", "include_defaults"});
  const std::vector<NamedIndex> indexes = TRY(take_indexes(call, call.path("index")));
  return call.reply_with([&](JsonWriter& json) {
    for (const NamedIndex& index : indexes) {
      json.key(index.name).object([&] { write_settings(json, index.name, *index.metadata); });
    }
  });
}

/// Takes only the settings that change no answer, such as those that bulk loaders turn off and on.
Result<> put_settings(Call& call) {
  query::Json body = TRY(call.take_json());
  if (body.children.size() != 1 || body.children.front().key != "settings") {
    body.key = "settings";
    body = {query::Json::Kind::object, "the request body", "", {body}};
  }
  TRY(take_indexes(call, call.path("index")));
  if (!TRY(parse_index_definition(body)).settings.mapping.is_empty()) {
    return fail(ErrorKind::unsupported, "[analysis] and [query.default_field] can be set only on a new index");
  }
  return acknowledge(call);
}

}  // namespace

void add_index_routes(Router& router) {
  router.elastic("PUT", "{index}", Need::admin, "Create an index", create);
  router.elastic("DELETE", "{index}", Need::admin, "Delete indexes", remove);
  router.elastic("HEAD", "{index}", Need::credential, "Check that an index exists", exists);
  router.elastic("GET", "{index}", Need::read, "Get aliases, settings and mappings",
                 std::bind_front(get_mappings, true));
  for (const std::string name : {"_mapping", "_mappings"}) {
    router.elastic("GET", name, Need::read, "Get mappings", std::bind_front(get_mappings, false));
    router.elastic("GET", "{index}/" + name, Need::read, "Get mappings", std::bind_front(get_mappings, false));
    router.elastic("PUT POST", "{index}/" + name, Need::admin, "Add fields to mappings", put_mapping);
  }
  router.elastic("GET", "_settings", Need::read, "Get settings", get_settings);
  router.elastic("GET", "{index}/_settings", Need::read, "Get settings", get_settings);
  router.elastic("PUT", "{index}/_settings", Need::admin, "Update settings", put_settings);
}

}  // namespace millrace::api::elastic
