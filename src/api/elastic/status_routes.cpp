#include <algorithm>
#include <array>
#include <functional>

#include "api/administration.hpp"
#include "api/elastic/cat_table.hpp"
#include "api/elastic/index_options.hpp"
#include "api/routes.hpp"
#include "base/join.hpp"
#include "cluster/cluster.hpp"

namespace millrace::api::elastic {
namespace {

/// An index is yellow while it replays its log, and red while it cannot be searched.
enum class Health : std::uint8_t { green, yellow, red };

std::string name_of(Health health) {
  return std::array{"green", "yellow", "red"}.at(static_cast<std::size_t>(health));
}

struct IndexStatus {
  std::string name;
  std::string incarnation = {};
  Health health = Health::green;
  metastore::PublishedTotals totals = {};  ///< With what is searchable and not yet published.
};

metastore::PublishedTotals totals_of(const metastore::IndexSnapshot& snapshot) {
  metastore::PublishedTotals totals;
  const auto add = [&](std::uint64_t documents, std::uint64_t bytes) {
    totals = {totals.splits + 1, totals.documents + documents, totals.bytes + bytes};
  };
  for (const metastore::PublishedSplit& split : *snapshot.splits) {
    add(split.document_count, split.footer.end());
  }
  for (const metastore::FreshRun& run : snapshot.runs) {
    add(run.split->document_count(), run.size);
  }
  for (const metastore::RemoteRun& run : snapshot.remote_runs) {
    add(run.document_count, run.size);
  }
  return totals;
}

IndexStatus status_of(const metastore::Catalog& catalog, const std::string& name) {
  IndexStatus status{name};
  if (const Result<metastore::MetadataPointer> metadata = catalog.metadata(name)) {
    status.incarnation = (*metadata)->incarnation;
    status.totals = (*metadata)->published_totals();
  }
  if (const Result<metastore::SnapshotPointer> snapshot = catalog.snapshot(name)) {
    status.totals = totals_of(**snapshot);
  } else {
    status.health = snapshot.error().kind == ErrorKind::unavailable ? Health::yellow : Health::red;
  }
  return status;
}

Result<std::vector<IndexStatus>> take_statuses(Call& call) {
  std::vector<IndexStatus> statuses;
  for (const search::Target& target : TRY(take_targets(call, call.path("index"), call.url()))) {
    statuses.push_back(status_of(call.services.catalog, target.name));
  }
  ignore_timeouts(call.url());
  return statuses;
}

/// Goes on once the totals have the fresh documents of a cluster's other nodes.
Result<> with_whole_totals(Call& call, std::vector<IndexStatus> statuses,
                           std::function<Result<>(const std::vector<IndexStatus>&)> next) {
  if (call.services.cluster == nullptr) {
    return next(statuses);
  }
  search::Search pin{{}, search::search_for_nothing()};
  for (const IndexStatus& status : statuses) {
    if (status.health == Health::green) {
      pin.targets.push_back({status.name, false});
    }
  }
  auto go_on = [statuses = std::move(statuses), next = std::move(next)](const search::SearchResult& pinned) mutable {
    for (const search::Target& target : pinned.targets) {
      std::ranges::lower_bound(statuses, target.name, {}, &IndexStatus::name)->totals = totals_of(*target.snapshot);
    }
    return next(statuses);
  };
  call.services.search.search(std::move(pin), call.then<search::SearchResult>(std::move(go_on)));
  return {};
}

void write_totals(JsonWriter& json, const metastore::PublishedTotals& totals) {
  for (const char* copies : {"primaries", "total"}) {
    json.key(copies).object([&] {
      json.key("docs").object([&] { json.member("count", totals.documents); });
      json.key("store").object([&] { json.member("size_in_bytes", totals.bytes); });
      json.key("segments").object([&] { json.member("count", totals.splits); });
    });
  }
}

Result<> reply_with_stats(Call& call, const std::vector<IndexStatus>& statuses) {
  return call.reply_with([&](JsonWriter& json) {
    write_shards(json, std::vector<search::Target>(statuses.size()));
    metastore::PublishedTotals all;
    json.key("indices").object([&] {
      for (const IndexStatus& status : statuses) {
        all = {all.splits + status.totals.splits, all.documents + status.totals.documents,
               all.bytes + status.totals.bytes};
        json.key(status.name).object([&] {
          json.member("uuid", status.incarnation);
          json.member("health", name_of(status.health));
          json.member("status", "open");
          write_totals(json, status.totals);
        });
      }
    });
    json.key("_all").object([&] { write_totals(json, all); });
  });
}

Result<> stats(Call& call) {
  for (const std::string& metric :
       TRY(query::as_names({query::Json::Kind::string, "", std::string(call.path("metrics"))}))) {
    TRY(query::as_choice({query::Json::Kind::string, "the metric", metric}, {"_all", "docs", "store", "segments"}));
  }
  std::vector<IndexStatus> statuses = TRY(take_statuses(call));
  TRY(call.url().finish());
  return with_whole_totals(call, std::move(statuses), std::bind_front(reply_with_stats, std::ref(call)));
}

Result<> reply_with_indices(Call& call, std::string_view health, const std::vector<IndexStatus>& statuses) {
  CatTable table{{"health", "status", "index", "uuid", "pri", "rep", "docs.count", "docs.deleted", "store.size",
                  "pri.store.size", "dataset.size"}};
  for (const IndexStatus& status : statuses) {
    const CatTable::Bytes size{status.totals.bytes};
    if (health.empty() || health == name_of(status.health)) {
      table.rows.push_back({name_of(status.health), "open", status.name, status.incarnation, "1", "0",
                            status.totals.documents, "0", size, size, size});
    }
  }
  return reply_with_table(call, std::move(table));
}

Result<> cat_indices(Call& call) {
  const std::string_view health = TRY(call.url().choice("health", {"", "green", "yellow", "red"}));
  call.url().ignore({"pri"});
  return with_whole_totals(call, TRY(take_statuses(call)), std::bind_front(reply_with_indices, std::ref(call), health));
}

Result<> cat_aliases(Call& call) {
  CatTable table{{"alias", "index", "filter", "routing.index", "routing.search", "is_write_index"}};
  for (const search::Target& target : TRY(search::select_targets(call.services.catalog, call.caller(), "*"))) {
    const Result<metastore::MetadataPointer> index = call.services.catalog.metadata(target.name);
    for (const auto& [alias, options] : index ? reachable_aliases(call.caller(), **index) : metastore::Aliases()) {
      table.rows.push_back(
          {alias, target.name, "-", "-", "-", options.takes_writes ? to_json(*options.takes_writes) : "-"});
    }
  }
  return reply_with_table(call, std::move(table));
}

/// A wait ends when the indexes have replayed their logs, or else at once.
Result<> cluster_health(Call& call) {
  const std::string_view wanted = TRY(call.url().choice("wait_for_status", {"red", "yellow", "green"}));
  call.url().ignore({"wait_for_no_relocating_shards", "wait_for_no_initializing_shards", "wait_for_events"});
  TRY(call.url().choice("level", {"cluster"}));
  const std::vector<IndexStatus> asked = TRY(take_statuses(call));
  TRY(call.url().finish());
  const auto reply = [call = call.shared_from_this(), asked, wanted](const auto& /*ready*/) {
    std::array<std::size_t, 3> counts{};
    Health worst = Health::green;
    for (const IndexStatus& before : asked) {
      const Health health = status_of(call->services.catalog, before.name).health;
      ++counts.at(static_cast<std::size_t>(health));
      worst = std::max(worst, health);
    }
    const bool falls_short = wanted != "red" && worst > (wanted == "green" ? Health::green : Health::yellow);
    const cluster::Cluster* cluster = call->services.cluster;
    const std::size_t nodes = 1 + (cluster == nullptr ? 0 : cluster->view()->linked_peers().size());
    const auto write = [&](JsonWriter& json) {
      json.member("cluster_name", "millrace");
      json.member("status", name_of(worst));
      json.member("timed_out", falls_short);
      for (const auto& [key, count] :
           std::initializer_list<std::pair<const char*, std::size_t>>{{"number_of_nodes", nodes},
                                                                      {"number_of_data_nodes", nodes},
                                                                      {"active_primary_shards", counts[0]},
                                                                      {"active_shards", counts[0]},
                                                                      {"relocating_shards", 0},
                                                                      {"initializing_shards", counts[1]},
                                                                      {"unassigned_shards", counts[2]},
                                                                      {"delayed_unassigned_shards", 0},
                                                                      {"number_of_pending_tasks", 0},
                                                                      {"number_of_in_flight_fetch", 0},
                                                                      {"task_max_waiting_in_queue_millis", 0}}) {
        json.member(key, count);
      }
      json.member("active_shards_percent_as_number",
                  asked.empty() ? 100 : 100 * static_cast<double>(counts[0]) / static_cast<double>(asked.size()));
    };
    call->reply(json_object(write), falls_short ? 408 : 200);
  };
  const std::size_t awaited = wanted == "green" ? asked.size() : 0;
  const Join<metastore::SnapshotPointer> ready(awaited, reply);
  for (std::size_t place = 0; place < awaited; ++place) {
    call.services.catalog.when_ready(asked[place].name, ready.place(place));
  }
  return {};
}

}  // namespace

void add_status_routes(Router& router) {
  for (const std::string prefix : {"", "{index}/"}) {
    router.elastic("GET", prefix + "_stats", Need::read, "Get counts and sizes", stats);
    router.elastic("GET", prefix + "_stats/{metrics}", Need::read, "Get counts and sizes", stats);
  }
  for (const std::string suffix : {"", "/{index}"}) {
    router.elastic("GET", "_cat/indices" + suffix, Need::read, "List indexes as a table", cat_indices);
    router.elastic("GET", "_cluster/health" + suffix, Need::credential, "Get the health of indexes", cluster_health);
  }
  router.elastic("GET", "_cat/aliases", Need::read, "List aliases as a table", cat_aliases);
}

}  // namespace millrace::api::elastic
