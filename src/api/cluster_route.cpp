#include <map>

#include "api/routes.hpp"
#include "cluster/cluster.hpp"

namespace millrace::api {
namespace {

using cluster::Member;
using cluster::View;

struct Duties {
  std::vector<std::string> homes;
  std::vector<std::string> shards;
  std::vector<std::string> sources;
};

std::map<std::string, Duties> duties_by_node(const View& view, const metastore::Catalog& catalog) {
  std::map<std::string, Duties> duties;
  for (const auto names = catalog.names(); const std::string& name : *names) {
    const Result<metastore::MetadataPointer> index = catalog.metadata(name);
    if (!index) {
      continue;
    }
    duties[view.indexer_of(name).value_or("")].homes.push_back(name);
    cluster::NodeIds holders;
    for (const auto& [id, shard] : (*index)->shards_of(metastore::push_source_id)) {
      if (holders.insert(shard.holder.node_id).second) {
        duties[shard.holder.node_id].shards.push_back(name);
      }
    }
    for (const auto& [source_id, source] : (*index)->sources) {
      for (const Member& member : view.members) {
        if (source.enabled && source_id != metastore::push_source_id &&
            view.reads(member, name, source_id, source.type)) {
          duties[member.node_id].sources.push_back(fmt::format("{}/{}", name, source_id));
        }
      }
    }
  }
  return duties;
}

void write_text_or_null(JsonWriter& json, std::string_view key, const std::string& text) {
  text.empty() ? json.key(key).raw("null") : json.member(key, text);
}

void write_member(JsonWriter& json, const Member& member, const Duties& duties) {
  std::vector<std::string> roles{"indexer", "searcher"};
  std::erase_if(roles, [&](const std::string& role) { return role == "indexer" ? !member.indexes : !member.searches; });
  json.member("node_id", member.node_id);
  write_text_or_null(json, "address", member.address);
  json.key("roles").values(roles);
  json.member("state", name_of(member.state));
  json.key("homes").values(duties.homes);
  json.key("shards").values(duties.shards);
  json.key("sources").values(duties.sources);
}

Result<> describe_cluster(Call& call, const std::string& node_id) {
  TRY(call.url().finish());
  const cluster::Cluster* cluster = call.services.cluster;
  const View alone{node_id, {{node_id, "", true, true, cluster::NodeState::ready}}};
  const View view = cluster != nullptr ? *cluster->view() : alone;
  std::map<std::string, Duties> duties = duties_by_node(view, call.services.catalog);
  return call.reply_with([&](JsonWriter& json) {
    write_text_or_null(json, "cluster_id", cluster != nullptr ? cluster->contact().cluster_id : "");
    json.member("self", node_id);
    json.key("nodes").array([&] {
      for (const Member& member : view.members) {
        json.object([&] { write_member(json, member, duties[member.node_id]); });
      }
    });
  });
}

}  // namespace

void add_cluster_route(Router& router, const std::string& node_id) {
  router.quickwit("GET", "cluster", Need::read_all, "Get the cluster's nodes, and what each runs",
                  [node_id](Call& call) { return describe_cluster(call, node_id); });
}

}  // namespace millrace::api
