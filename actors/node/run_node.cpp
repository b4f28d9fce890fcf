#include "actors/node/run_node.hpp"

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <latch>

#include "actors/cluster/gateway.hpp"
#include "actors/cluster/membership.hpp"
#include "actors/node/write_path.hpp"
#include "actors/runtime/in_place.hpp"
#include "actors/runtime/system.hpp"
#include "actors/search/search_actors.hpp"
#include "actors/sources/pull_source.hpp"
#include "actors/sources/reader_threads.hpp"
#include "api/gate.hpp"
#include "api/metrics_route.hpp"
#include "api/quickwit/index_routes.hpp"
#include "api/quickwit/source_routes.hpp"
#include "api/routes.hpp"
#include "api/watch/actors_route.hpp"
#include "api/watch/patterns_route.hpp"
#include "api/watch/tail_route.hpp"
#include "base/heap.hpp"
#include "cli/data_folder.hpp"
#include "cli/open_storage.hpp"
#include "config/memory_plan.hpp"
#include "http/server.hpp"
#include "storage/cached_storage.hpp"
#include "ui/page_routes.hpp"

namespace millrace::actors {
namespace {

using namespace std::chrono_literals;

constexpr auto request_grace = 5s;
constexpr auto drain_grace = 20s;

/// Holds back the signals that end the node, in this thread and those that it goes on to start.
class StopSignals {
 public:
  StopSignals() {
    ::sigemptyset(&signals_);
    ::sigaddset(&signals_, SIGTERM);
    ::sigaddset(&signals_, SIGINT);
    ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    // These stand for one write that failed, which its caller reports.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
  }

  /// After this, a second signal ends the process at once.
  void wait() const {
    int signal = 0;
    ::sigwait(&signals_, &signal);
    ::pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  }

 private:
  sigset_t signals_{};
};

/// An outcome that the main thread waits for.
struct Awaited {
  std::shared_ptr<std::promise<Result<>>> promise = std::make_shared<std::promise<Result<>>>();
  std::future<Result<>> future = promise->get_future();

  [[nodiscard]] Callback<> callback() const {
    return [promise = promise](Result<> outcome) { promise->set_value(std::move(outcome)); };
  }
};

void raise_open_file_limit() {
  if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void drain(WritePath& writes, const Log& log) {
  Awaited drained;
  writes.drain(drained.callback());
  const bool in_time = drained.future.wait_for(drain_grace) == std::future_status::ready;
  if (const Result<> outcome = in_time ? drained.future.get() : fail(ErrorKind::timed_out, "it took too long");
      !outcome) {
    log.warning("node not drained", {{"reason", outcome.error().message}});
  }
}

Result<> serve(const config::NodeConfig& config, const config::MemoryPlan& memory,
               std::shared_ptr<http::Handler> handler, WritePath& writes, const std::optional<Membership>& membership,
               const Services& services, const StopSignals& signals) {
  const http::ServerOptions options{.host = config.listen.host,
                                    .port = config.listen.port,
                                    .threads = std::max(1U, core_count() / 4),
                                    .max_buffered_bytes = memory.request_bodies,
                                    .max_connections = config.http.max_connections,
                                    .client_timeout = config.http.client_timeout,
                                    .tls_certificate = config.http.tls_certificate,
                                    .tls_key = config.http.tls_key};
  const std::unique_ptr<http::Server> server = TRY(http::Server::start(options, std::move(handler)));
  const std::string address = fmt::format("{}:{}", config.listen.host, server->port());
  services.log.info("node ready", {{"node", services.node_id}, {"listen", address}});
  signals.wait();
  services.log.info("node draining");
  if (membership) {
    membership->announce_leaving();
  }
  server->stop(request_grace);
  drain(writes, services.log);
  return {};
}

/// For an actor that nothing supervises.
std::function<void(const Error&)> end_node_for(std::string_view actor, const Log& log) {
  return [actor, &log](const Error& cause) {
    log.error("actor failed", {{"actor", actor}, {"reason", cause.message}});
    std::_Exit(EXIT_FAILURE);  // As safe as any crash.
  };
}

}  // namespace

Result<> run_node(const config::NodeConfig& config, std::string_view version) {
  const StopSignals signals;
  raise_open_file_limit();
  const config::MemoryPlan memory = TRY(config::plan_memory(config, config::available_memory()));
  heap::set_limit(memory.heap);
  const SystemClock clock;
  SystemRandomness randomness;
  const Log log(config.log_format, clock, write_to_standard_error);
  const std::unique_ptr<api::Gate> gate = TRY(api::Gate::make(config, log));
  TRY(check_cluster_settings(config));
  const cli::DataFolder folder = TRY(cli::DataFolder::claim(config, randomness));
  const sources::SourceRoots roots = TRY(sources::SourceRoots::of(config.source_roots));
  WorkerPools pools;
  const cli::OpenStorage opened =
      TRY(cli::open_storage(config.storage_location(), pools.executors().io, clock, randomness));
  storage::MeteredStorage storage(*opened.storage);
  const std::unique_ptr<storage::CachingStorage> cached =
      opened.session
          ? TRY(storage::make_cached_storage(storage, folder.scratch_folder, config.cache_disk, pools.executors().io))
          : nullptr;
  metastore::Catalog catalog;
  Metrics metrics;
  const auto cluster = config.cluster.listen
                           ? std::make_unique<cluster::Cluster>(folder.node_id, config.cluster, clock, log, metrics,
                                                                pools.executors().search)
                           : nullptr;
  const Services services{.node_id = folder.node_id,
                          .config = memory.indexing,
                          .storage = cached ? static_cast<storage::Storage&>(*cached) : storage,
                          .catalog = catalog,
                          .pools = pools.executors(),
                          .clock = clock,
                          .randomness = randomness,
                          .log = log,
                          .metrics = metrics,
                          .page_cache = splitindex::make_page_cache(memory.page_cache),
                          .scratch_folder = folder.scratch_folder,
                          .cluster = cluster.get()};

  ActorSystem system(Scheduling::threads,
                     [&](caf::actor_system_config& actors) { configure_network(actors, config.cluster); });
  Awaited loaded;
  ReaderThreads readers;
  std::latch writes_exist(1);  // The write path starts the sources, which give it their dead letters.
  WritePath writes(
      system.get(), services,
      [&](caf::actor_system& actors, std::string path, SourceConfig source) {
        writes_exist.wait();
        return spawn_pull_source({roots, writes, readers}, actors, std::move(path), std::move(source));
      },
      loaded.callback());
  writes_exist.count_down();
  writes.on_failure(end_node_for("_node/root", log));
  const auto search = make_search_service(system.get(), {.catalog = catalog,
                                                         .storage = services.storage,
                                                         .pages = services.page_cache,
                                                         .pool = services.pools.search,
                                                         .threads = core_count(),
                                                         .max_concurrent_searches = config.max_concurrent_searches,
                                                         .open_split_bytes = memory.open_splits});
  ingest::RecentIds recent_ids(clock);
  std::optional<Membership> membership;
  if (cluster) {
    membership.emplace(Membership::Config{config.cluster, services, writes, *search, search->resources(), recent_ids});
  }
  const Offices offices = membership ? membership->offices() : Offices{writes, *search, recent_ids};
  InPlaceExecutor brief_jobs(services.pools.heavy);
  const std::shared_ptr<api::Router> router = api::make_router({.catalog = catalog,
                                                                .metastore = writes,
                                                                .storage = services.storage,
                                                                .io = services.pools.io,
                                                                .recent_ids = offices.ids,
                                                                .ingest = offices.ingest,
                                                                .search = offices.search,
                                                                .searching = services.pools.search,
                                                                .parsing = services.pools.heavy,
                                                                .brief = brief_jobs,
                                                                .parsing_threads = core_count(),
                                                                .clock = clock,
                                                                .randomness = randomness,
                                                                .metrics = metrics,
                                                                .gate = *gate,
                                                                .version = std::string(version),
                                                                .cluster = cluster.get()});
  api::quickwit::add_source_routes(*router, writes, roots);
  api::add_metrics_route(*router, {storage, *services.page_cache, cached.get()});
  api::add_actors_route(*router, board_of(system.get()), services.node_id);
  api::add_patterns_route(*router);
  ui::add_page_routes(*router);
  tail::Tails tails;
  api::add_tail_route(*router, tails);
  api::add_cluster_route(*router, services.node_id);
  api::quickwit::add_index_routes(*router, writes);
  Result<> outcome = loaded.future.get().and_then([&]() -> Result<> {
    if (membership) {
      TRY(membership->join(system.get(), end_node_for("_node/gateway", log)));
    }
    return serve(config, memory, router, writes, membership, services, signals);
  });

  if (membership) {
    membership->leave();
  }
  gate->stop();
  tails.stop();
  writes.stop();
  if (opened.session) {
    opened.session->shut_down();
  }
  system.get().await_all_actors_done();
  readers.stop();
  pools.stop();
  log.info("node stopped");
  return outcome;
}

}  // namespace millrace::actors
