#include "api/watch/actors_route.hpp"

#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace millrace::api {
namespace {

constexpr std::array state_names{"running", "restarting", "stopped"};
constexpr std::array source_type_names{"push", "file", "sqs", "kafka"};

using SourceKey = std::pair<std::string, std::string>;

void write_actor(JsonWriter& json, const supervision::ActorStatus& actor) {
  json.member("path", actor.path);
  json.member("index", actor.index);
  json.member("source", actor.source);
  json.member("state", state_names.at(static_cast<std::size_t>(actor.state)));
  json.member("generation", actor.generation);
  json.member("restarts", actor.restarts);
  json.member("last_error", actor.last_error);
  json.member("backlog", actor.backlog);
}

void write_event(JsonWriter& json, const supervision::Event& event) {
  json.member("time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(event.time), absl::UTCTimeZone()));
  json.member("event", event.name);
  json.member("actor", event.actor);
  json.member("reason", event.reason);
}

/// The sources that have a pipeline on this node, and whether all of it runs.
std::map<SourceKey, bool> pipelines_of(const std::vector<supervision::ActorStatus>& actors) {
  std::map<SourceKey, bool> pipelines;
  for (const supervision::ActorStatus& actor : actors) {
    bool& runs = pipelines.try_emplace({actor.index, actor.source}, true).first->second;
    runs = runs && actor.state == supervision::ActorState::running;
  }
  return pipelines;
}

void write_lag(JsonWriter& json, const supervision::Lag& lag, Time now) {
  json.member("unpublished_documents", lag.unpublished_documents);
  const auto wait = std::chrono::floor<std::chrono::milliseconds>(now - std::min(now, lag.first_arrival));
  json.member("lag_seconds", std::chrono::duration<double>(wait).count());
  json.member("lag_offsets", lag.offsets);
}

void write_sources(JsonWriter& json, const Services& services, const supervision::Board& board,
                   const std::map<SourceKey, bool>& pipelines) {
  const auto write_source = [&](const SourceKey& key, const metastore::Source& source) {
    json.member("index", key.first);
    json.member("source", key.second);
    json.member("type", source_type_names.at(static_cast<std::size_t>(source.type)));
    if (const auto pipeline = pipelines.find(key); pipeline != pipelines.end()) {
      json.member("state", pipeline->second ? "running" : "restarting");
    } else {
      json.member("state", source.enabled ? "inactive" : "disabled");
    }
    write_lag(json, board.lag_of(key.first, key.second), services.clock.now());
  };
  const auto names = services.catalog.names();
  for (const std::string& index : *names) {
    if (const Result<metastore::MetadataPointer> metadata = services.catalog.metadata(index)) {
      for (const auto& source : (*metadata)->sources) {
        json.object([&] { write_source({index, source.first}, source.second); });
      }
    }
  }
}

void write_board(JsonWriter& json, const Services& services, const supervision::Board& board) {
  const std::vector<supervision::ActorStatus> actors = board.actors();
  json.key("actors").array([&] {
    for (const supervision::ActorStatus& actor : actors) {
      json.object([&] { write_actor(json, actor); });
    }
  });
  json.key("sources").array([&] { write_sources(json, services, board, pipelines_of(actors)); });
  json.key("events").array([&] {
    for (const supervision::Event& event : board.events()) {
      json.object([&] { write_event(json, event); });
    }
  });
}

}  // namespace

void add_actors_route(Router& router, const supervision::Board& board, std::string node_id) {
  router.quickwit("GET", "actors", Need::read_all, "Get the supervision tree, its recent events and the sources' lag",
                  [&board, node_id = std::move(node_id)](Call& call) -> Result<> {
                    TRY(call.url().finish());
                    return call.reply_with([&](JsonWriter& json) {
                      json.member("node_id", node_id);
                      write_board(json, call.services, board);
                    });
                  });
}

}  // namespace millrace::api
