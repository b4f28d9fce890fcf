#include "api/routes.hpp"

namespace millrace::api {
namespace {

/// Clients choose what to send by `version.number`, so it is that of the Elasticsearch whose API this follows.
Result<> describe_node(Call& call) {
  TRY(call.url().finish());
  call.reply(json_object([&](JsonWriter& json) {
    json.member("name", "millrace");
    json.member("cluster_name", "millrace");
    json.member("cluster_uuid", "_na_");
    json.key("version").object([&] {
      json.member("number", "8.17.0");
      json.member("distribution", "millrace");
      json.member("millrace_version", call.services.version);
      json.member("build_flavor", "default");
      json.member("build_snapshot", false);
      for (const char* required_by_clients : {"build_type", "build_hash", "build_date", "lucene_version"}) {
        json.member(required_by_clients, "unknown");
      }
      json.member("minimum_wire_compatibility_version", "7.17.0");
      json.member("minimum_index_compatibility_version", "7.0.0");
    });
    json.member("tagline", "You Know, for Search");
  }));
  return {};
}

Result<> report_liveness(Call& call) {
  call.reply("true");
  return {};
}

Result<> report_readiness(Call& call) {
  call.services.ingest.ready() ? call.reply("true") : call.reply("false", 503);
  return {};
}

}  // namespace

void add_node_routes(Router& router) {
  router.elastic("GET", "", Need::credential, "Get the node's version", describe_node);
  router.root("GET", "health/livez", Need::nothing, "Check that the node is running", report_liveness);
  router.root("GET", "health/readyz", Need::nothing, "Check that the node takes writes", report_readiness);
}

}  // namespace millrace::api
