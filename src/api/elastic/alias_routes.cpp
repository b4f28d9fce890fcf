#include <fmt/format.h>

#include <algorithm>

#include "api/administration.hpp"
#include "api/elastic/index_definition.hpp"
#include "api/routes.hpp"
#include "metastore/layout.hpp"
#include "query/glob.hpp"
#include "search/targets.hpp"

namespace millrace::api::elastic {
namespace {

using query::Json;
using query::Options;
using Names = std::vector<std::string>;

Result<Names> split_names(std::string_view list) {
  return query::as_names({Json::Kind::string, "name", std::string(list.empty() || list == "_all" ? "*" : list)});
}

metastore::Aliases fitting(metastore::Aliases aliases, const Names& patterns) {
  std::erase_if(aliases, [&](const auto& alias) { return !query::fits_any_glob(patterns, alias.first); });
  return aliases;
}

Refusal missing(std::string_view names) {
  return {404, "aliases_not_found_exception", fmt::format("aliases [{}] missing", names)};
}

/// The changes of one request, of which none is made unless all are valid.
class AliasChanges {
 public:
  explicit AliasChanges(const Call& call) : catalog_(call.services.catalog), caller_(call.caller()) {}

  Result<> add(std::string_view indexes, const Names& names, const metastore::Alias& alias) {
    for (const search::Target& target : TRY(search::select_targets(catalog_, caller_, indexes, {false, false}))) {
      metastore::ChangeAliases& change = changes_[target.name];
      for (const std::string& name : names) {
        TRY(metastore::check_index_name(name));
        TRY(caller_.check_name(name));
        if (catalog_.metadata(name)) {
          return fail(ErrorKind::invalid_argument, "invalid alias name [{}]: there is an index of that name", name);
        }
        change.added[name] = alias;
      }
      const std::size_t count = TRY(catalog_.metadata(target.name))->aliases.size() + change.added.size();
      TRY(check_alias_count(count));
    }
    return {};
  }

  /// Tells whether any of the indexes has any of them.
  Result<bool> remove(std::string_view indexes, const Names& patterns) {
    bool any = false;
    for (const search::Target& target : TRY(search::select_targets(catalog_, caller_, indexes))) {
      for (const auto& [name, alias] :
           fitting(reachable_aliases(caller_, *TRY(catalog_.metadata(target.name))), patterns)) {
        changes_[target.name].added.erase(name);
        changes_[target.name].removed.push_back(name);
        any = true;
      }
    }
    return any;
  }

  [[nodiscard]] bool empty() const { return changes_.empty(); }

  /// Each index has its own metadata. Those that gain a name or its writes go first, so it never leads nowhere.
  Result<> commit(Call& call) && {
    ignore_timeouts(call.url());
    TRY(call.url().finish());
    IndexOperations first;
    IndexOperations then;
    for (auto& [index, change] : changes_) {
      const auto gains = [](const auto& alias) { return alias.second.takes_writes.value_or(true); };
      (std::ranges::any_of(change.added, gains) ? first : then).emplace_back(index, std::move(change));
    }
    commit_each(call, std::move(first), [&call, then]() -> Result<> {
      commit_each(call, then, [&call] { return acknowledge(call); });
      return {};
    });
    return {};
  }

 private:
  const metastore::Catalog& catalog_;
  const access::Caller& caller_;
  std::map<std::string, metastore::ChangeAliases> changes_;
};

Result<Names> take_either(Options& options, std::string_view one, std::string_view several) {
  Names names = TRY(options.names(one));
  std::ranges::move(TRY(options.names(several)), std::back_inserter(names));
  if (names.empty() || std::ranges::contains(names, "")) {
    return fail(ErrorKind::invalid_argument, "an action needs [{}] or [{}]", one, several);
  }
  return names;
}

Result<> change_aliases(Call& call) {
  const Json body = TRY(call.take_json());
  Options request = TRY(Options::of(body));
  AliasChanges changes(call);
  for (const Json& named : query::as_list(*TRY(request.require("actions")))) {
    const Json& action = *TRY(query::only_member(named));
    const bool adds = TRY(query::as_choice({Json::Kind::string, "actions", action.key}, {"add", "remove"})) == "add";
    Options options = TRY(Options::of(action));
    const std::string indexes = fmt::to_string(fmt::join(TRY(take_either(options, "index", "indices")), ","));
    const Names names = TRY(take_either(options, "alias", "aliases"));
    const bool must_exist = TRY(options.flag("must_exist", false));
    if (adds) {
      TRY(changes.add(indexes, names, TRY(take_alias(options))));
    } else if (!TRY(changes.remove(indexes, names)) && must_exist) {
      call.refuse(missing(names.front()));
      return {};
    }
    TRY(options.finish());
  }
  TRY(request.finish());
  if (changes.empty()) {
    call.refuse(missing("of the actions"));
    return {};
  }
  return std::move(changes).commit(call);
}

Result<> put_alias(Call& call) {
  const Json body = TRY(call.take_json());
  Options options = TRY(Options::of(body));
  AliasChanges changes(call);
  TRY(changes.add(call.path("index"), {std::string(call.path("name"))}, TRY(take_alias(options))));
  TRY(options.finish());
  return std::move(changes).commit(call);
}

Result<> delete_alias(Call& call) {
  AliasChanges changes(call);
  if (!TRY(changes.remove(call.path("index"), TRY(split_names(call.path("name")))))) {
    call.refuse(missing(call.path("name")));
    return {};
  }
  return std::move(changes).commit(call);
}

Result<> get_aliases(Call& call) {
  const std::string_view asked = call.path("name");
  const Names patterns = TRY(split_names(asked));
  std::map<std::string, metastore::Aliases> found;
  for (const NamedIndex& index : TRY(take_indexes(call, call.path("index")))) {
    if (metastore::Aliases aliases = fitting(reachable_aliases(call.caller(), *index.metadata), patterns);
        asked.empty() || !aliases.empty()) {
      found[index.name] = std::move(aliases);
    }
  }
  if (found.empty() && (!patterns.front().contains('*') || call.request.method == "HEAD")) {
    call.refuse(missing(asked));
    return {};
  }
  return call.reply_with([&](JsonWriter& json) {
    for (const auto& index : found) {
      json.key(index.first).object([&] { write_aliases(json, index.second); });
    }
  });
}

void write_resolved_index(JsonWriter& json, const access::Caller& caller, const NamedIndex& index) {
  json.member("name", index.name);
  Names aliases;
  std::ranges::transform(reachable_aliases(caller, *index.metadata), std::back_inserter(aliases),
                         [](auto& one) { return one.first; });
  if (!aliases.empty()) {
    json.key("aliases").values(aliases);
  }
  json.key("attributes").raw(R"(["open"])");
}

Result<> resolve(Call& call) {
  const Names patterns = TRY(split_names(call.path("name")));
  const auto is_asked_for = [&](const std::string& name) { return query::fits_any_glob(patterns, name); };
  std::vector<NamedIndex> indexes = TRY(take_indexes(call, call.path("name")));
  std::erase_if(indexes, [&](const NamedIndex& index) { return !is_asked_for(index.name); });
  const auto aliases = call.services.catalog.aliases();
  return call.reply_with([&](JsonWriter& json) {
    json.key("indices").array([&] {
      for (const NamedIndex& index : indexes) {
        json.object([&] { write_resolved_index(json, call.caller(), index); });
      }
    });
    json.key("aliases").array([&] {
      for (const auto& alias : *aliases) {
        Names behind = alias.second;
        std::erase_if(behind, [&](const std::string& index) { return !call.caller().check_alias(alias.first, index); });
        if (is_asked_for(alias.first) && !behind.empty()) {
          json.object([&] {
            json.member("name", alias.first);
            json.key("indices").values(behind);
          });
        }
      }
    });
    json.key("data_streams").raw("[]");
  });
}

}  // namespace

void add_alias_routes(Router& router) {
  router.elastic("POST", "_aliases", Need::admin, "Add and remove aliases", change_aliases);
  router.elastic("GET", "_resolve/index/{name}", Need::read, "List the indexes and aliases that fit", resolve);
  for (const std::string word : {"_alias", "_aliases"}) {
    for (const std::string& pattern : {word, word + "/{name}", "{index}/" + word, "{index}/" + word + "/{name}"}) {
      router.elastic("GET", pattern, Need::read, "Get aliases", get_aliases);
    }
    router.elastic("PUT POST", "{index}/" + word + "/{name}", Need::admin, "Add an alias", put_alias);
    router.elastic("DELETE", "{index}/" + word + "/{name}", Need::admin, "Remove aliases", delete_alias);
  }
}

}  // namespace millrace::api::elastic
