#include "api/quickwit/source_routes.hpp"

#include <functional>
#include <utility>

#include "api/quickwit/config_body.hpp"
#include "api/quickwit/index_replies.hpp"
#include "sources/reading.hpp"
#include "sources/source_config.hpp"

namespace millrace::api::quickwit {
namespace {

using metastore::IndexMetadata;
using metastore::MetadataPointer;
using sources::SourceConfig;

enum class Saving : std::uint8_t { create, update, create_or_update };

std::string source_id(const Call& call) {
  return std::string(call.path("source"));
}

Result<const metastore::Source*> find_source(const IndexMetadata& index, const std::string& id) {
  if (const metastore::Source* source = index.find_source(id)) {
    return source;
  }
  return fail(ErrorKind::not_found, "no such source [{}]", id);
}

Result<std::string> config_reply(const std::string& id, const IndexMetadata& index) {
  return describe_source(id, *TRY(find_source(index, id)));
}

Result<std::string> shards_reply(const std::string& id, const IndexMetadata& index) {
  TRY(find_source(index, id));
  return json_array([&](JsonWriter& json) {
    for (const auto& entry : index.shards_of(id)) {
      const metastore::Shard& shard = entry.second;
      json.object([&] {
        json.member("source_id", id);
        json.member("shard_id", entry.first);
        json.member("shard_state", shard.checkpoint.at_end ? "closed" : "open");
        json.member("leader_id", shard.holder.node_id);
        json.member("publish_position", shard.checkpoint.offset);
        json.member("update_timestamp", in_seconds(shard.updated_at));
      });
    }
  });
}

Result<std::string> empty_reply(const std::string& /*id*/, const IndexMetadata& /*index*/) {
  return "null";
}

struct SourceEndpoints {
  using MakeReply = Result<std::string> (*)(const std::string& id, const IndexMetadata& index);

  metastore::MetastoreService& metastore;
  const sources::SourceRoots& roots;

  Result<> create(Call& call) const { return save(call, Saving::create); }

  Result<> update(Call& call) const {
    return save(call, TRY(call.url().flag("create", false)) ? Saving::create_or_update : Saving::update);
  }

  Result<> get(Call& call) const { return commit(call, source_id(call), metastore::Read{}, config_reply); }
  Result<> list_shards(Call& call) const { return commit(call, source_id(call), metastore::Read{}, shards_reply); }

  Result<> remove(Call& call) const {
    return commit(call, source_id(call), metastore::DeleteSource{source_id(call)}, empty_reply);
  }

  Result<> reset(Call& call) const {
    return commit(call, source_id(call), metastore::ResetSource{source_id(call)}, empty_reply);
  }

  Result<> toggle(Call& call) const {
    const query::Json body = TRY(query::parse_json(TRY(call.take_body()), "the body"));
    query::Options options = TRY(query::Options::of(body));
    const bool enable = TRY(query::as_flag(*TRY(options.require("enable"))));
    TRY(options.finish());
    return commit(call, source_id(call), metastore::ToggleSource{source_id(call), enable}, empty_reply);
  }

  /// Looking at files and loading Kafka's settings can take a while, so it is done on a pool.
  Result<> save(Call& call, Saving saving) const {
    call.services.parsing.post([*this, call = call.shared_from_this(), saving] {
      call->attempt([&] { return check_and_save(*call, saving); });
    });
    return {};
  }

  Result<> check_and_save(Call& call, Saving saving) const {
    const SourceConfig config = TRY(sources::parse_source_config(TRY(take_config(call, "the source config"))));
    if (saving != Saving::create && config.id != source_id(call)) {
      return fail(ErrorKind::invalid_argument, "the config is of source [{}], and the URL of [{}]", config.id,
                  source_id(call));
    }
    if (const Result<> readable = sources::check_local_files(config, roots); !readable) {
      return fail({ErrorKind::invalid_argument, readable.error().message});
    }
    std::string json = sources::to_json(config, sources::Secrets::kept);
    if (saving == Saving::update) {
      return commit(call, config.id, metastore::UpdateSource{config.id, config.type(), std::move(json), config.enabled},
                    config_reply);
    }
    metastore::AddSource add{config.id, config.type(), std::move(json), config.enabled, saving != Saving::create};
    return commit(call, config.id, std::move(add), config_reply);
  }

  Result<> commit(Call& call, std::string id, metastore::Operation operation, MakeReply make_reply) const {
    TRY(call.url().finish());
    metastore.commit(std::string(call.path("index")), std::move(operation),
                     call.then<MetadataPointer>([&call, id = std::move(id), make_reply](const MetadataPointer& index) {
                       return make_reply(id, *index).transform([&](std::string json) { call.reply(std::move(json)); });
                     }));
    return {};
  }
};

}  // namespace

void add_source_routes(Router& router, metastore::MetastoreService& metastore, const sources::SourceRoots& roots) {
  // A source reads the node's files and holds secrets, so the admin of some indexes only may not touch one.
  const auto add = [&](std::string_view method, std::string_view rest, std::string_view summary, auto endpoint) {
    router.quickwit(method, fmt::format("indexes/{{index}}/sources{}", rest), Need::admin_all, summary,
                    std::bind_front(endpoint, SourceEndpoints{metastore, roots}));
  };
  add("POST", "", "Create a source", &SourceEndpoints::create);
  add("GET", "/{source}", "Get a source's config, without its secrets", &SourceEndpoints::get);
  add("PUT", "/{source}", "Update a source", &SourceEndpoints::update);
  add("DELETE", "/{source}", "Delete a source", &SourceEndpoints::remove);
  add("PUT", "/{source}/toggle", "Enable or disable a source", &SourceEndpoints::toggle);
  add("PUT", "/{source}/reset-checkpoint", "Reset a source's checkpoint", &SourceEndpoints::reset);
  add("GET", "/{source}/shards", "List a source's shards", &SourceEndpoints::list_shards);
}

Result<std::string> describe_source(const std::string& id, const metastore::Source& source) {
  if (source.type != metastore::SourceType::push) {
    return sources::to_json(TRY(sources::stored_config(source)), sources::Secrets::hidden);
  }
  return json_object([&](JsonWriter& json) {
    json.member("version", "0.9");
    json.member("source_id", id);
    json.member("num_pipelines", 1);
    json.member("enabled", source.enabled);
    json.member("source_type", "ingest");
    json.member("input_format", "json");
  });
}

}  // namespace millrace::api::quickwit
