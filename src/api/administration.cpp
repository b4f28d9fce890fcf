#include "api/administration.hpp"

#include "api/elastic/index_options.hpp"
#include "api/templates.hpp"
#include "base/join.hpp"
#include "metastore/layout.hpp"

namespace millrace::api {

using metastore::MetadataPointer;

void ignore_timeouts(query::Options& url) {
  url.ignore({"timeout", "master_timeout", "cluster_manager_timeout", "wait_for_active_shards", "local"});
}

Result<std::vector<NamedIndex>> take_indexes(Call& call, std::string_view expression) {
  std::vector<NamedIndex> indexes;
  for (search::Target& target : TRY(elastic::take_targets(call, expression, call.url()))) {
    Result<MetadataPointer> metadata = call.services.catalog.metadata(target.name);
    if (metadata || (target.required && metadata.error().kind == ErrorKind::not_found)) {
      indexes.push_back({std::move(target.name), TRY(std::move(metadata))});
    } else if (metadata.error().kind != ErrorKind::not_found) {
      return fail(metadata.error());
    }
  }
  ignore_timeouts(call.url());
  TRY(call.url().finish());
  return indexes;
}

metastore::Aliases reachable_aliases(const access::Caller& caller, const metastore::IndexMetadata& index) {
  metastore::Aliases aliases = index.aliases;
  std::erase_if(aliases, [&](const auto& alias) { return !caller.reaches(alias.first); });
  return aliases;
}

Result<> acknowledge(Call& call) {
  call.reply(R"({"acknowledged":true})");
  return {};
}

void commit_each(Call& call, IndexOperations operations, std::function<Result<>()> next) {
  const Join<MetadataPointer> all(operations.size(), [done = call.then(std::move(next))](auto outcomes) {
    done(all_values(std::move(outcomes)).transform([](const auto& /*committed*/) {}));
  });
  for (std::size_t place = 0; auto& [index, operation] : operations) {
    call.services.metastore.commit(index, std::move(operation), all.place(place++));
  }
}

void create_index(const Services& services, const std::string& name, query::Json request,
                  metastore::CreateIndex::IfExists if_exists, Callback<MetadataPointer> done) {
  const auto define = [&services, name, request = std::move(request)]() -> Result<elastic::IndexDefinition> {
    TRY(metastore::check_index_name(name));
    elastic::IndexDefinition definition = TRY(define_index(services.storage, name, request));
    if (services.catalog.aliases()->contains(name)) {
      return fail(ErrorKind::invalid_argument, "invalid index name [{}]: there is an alias of that name", name);
    }
    for (const auto& [alias, options] : definition.aliases) {
      if (alias == name || services.catalog.metadata(alias)) {
        return fail(ErrorKind::invalid_argument, "invalid alias name [{}]: there is an index of that name", alias);
      }
    }
    return definition;
  };
  services.io.post([&services, name, if_exists, define, done = std::move(done)] {
    Result<elastic::IndexDefinition> defined = catching(define);
    if (!defined) {
      const bool of_storage = defined.error().kind == ErrorKind::io || defined.error().kind == ErrorKind::timed_out;
      done(fail(of_storage ? ErrorKind::unavailable : defined.error().kind, "{}", defined.error().message));
      return;
    }
    services.metastore.commit(name,
                              metastore::CreateIndex{services.randomness.unique_id(), std::move(defined->settings),
                                                     if_exists, std::move(defined->aliases)},
                              done);
  });
}

Result<NamedIndex> find_destination(const Call& call, const std::string& name) {
  const metastore::Catalog& catalog = call.services.catalog;
  TRY(call.caller().check_name(name));
  TRY(metastore::check_index_name(name));
  const auto aliases = catalog.aliases();
  const auto alias = aliases->find(name);
  if (Result<MetadataPointer> own = catalog.metadata(name); own || alias == aliases->end()) {
    return NamedIndex{name, TRY(std::move(own))};
  }
  // While writes are being moved from one index to another, both are marked.
  NamedIndex newest;
  for (const std::string& index : alias->second) {
    const MetadataPointer metadata = catalog.metadata(index).value_or(nullptr);
    const bool takes_writes = metadata && metadata->aliases.contains(name) &&
                              metadata->aliases.at(name).takes_writes.value_or(alias->second.size() == 1);
    if (takes_writes && (!newest.metadata || metadata->created_at >= newest.metadata->created_at)) {
      newest = {index, metadata};
    }
  }
  if (!newest.metadata) {
    return fail(ErrorKind::unsupported, "no write index is defined for alias [{}]", name);
  }
  TRY(call.caller().check_alias(name, newest.name));
  return newest;
}

}  // namespace millrace::api
