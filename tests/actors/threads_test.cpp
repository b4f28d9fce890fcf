// The other tests of actors run one message at a time. This one uses real threads, so that TSan has races to find.

#include <doctest/doctest.h>

#include <atomic>
#include <thread>

#include "actors/node/write_path.hpp"
#include "actors/runtime/system.hpp"
#include "actors/search/search_actors.hpp"
#include "storage/aws/awaited.hpp"
#include "support/numbered_documents.hpp"
#include "support/test_storage.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;

template <class T = void>
Result<T> await(const std::function<void(Callback<T>)>& start) {
  return storage::aws::Awaited<T>(start).get();
}

struct ThreadedNode {
  ThreadedNode() {
    REQUIRE(
        await<void>([this](Callback<> loaded) { writes.emplace(system.get(), services, nullptr, std::move(loaded)); }));
  }

  ~ThreadedNode() {
    writes.reset();
    system.get().await_all_actors_done();
    pools.stop();
  }

  std::uint64_t count() {
    splitindex::SearchSpec spec;
    spec.hit_count = 5;
    spec.aggregations = {{"n", splitindex::StatsAggregation{}, {}}};
    const search::Search search{{{"one"}, {"two"}}, std::make_shared<splitindex::SearchSpec>(spec)};
    return await<search::SearchResult>([&](auto done) { searches->search(search, done); }).value().match_count;
  }

  SystemClock clock;
  SystemRandomness randomness;
  Log log{LogFormat::text, clock, [](std::string_view /*line*/) {}};
  Metrics metrics;
  TemporaryFolder scratch;
  actors::WorkerPools pools;
  std::unique_ptr<storage::Storage> storage = storage::make_memory_storage(pools.executors().io);
  metastore::Catalog catalog;
  actors::Services services{.node_id = "node",
                            .config = {.run_delay = 2ms, .publish_interval = 20ms, .quiet_period = 10ms},
                            .storage = *storage,
                            .catalog = catalog,
                            .pools = pools.executors(),
                            .clock = clock,
                            .randomness = randomness,
                            .log = log,
                            .metrics = metrics,
                            .page_cache = splitindex::make_page_cache(config::mebibyte),
                            .scratch_folder = scratch.path};
  actors::ActorSystem system{actors::Scheduling::threads};
  std::optional<actors::WritePath> writes;
  std::unique_ptr<search::SearchService> searches =
      actors::make_search_service(system.get(), {catalog, *storage, services.page_cache, services.pools.search, 2});
};

TEST_CASE("on real threads, searches see each refreshed write while others are indexed, published and merged") {
  constexpr std::uint64_t batches = 60;
  constexpr std::uint64_t batch_size = 20;
  constexpr std::array indexes{"one", "one", "two"};
  ThreadedNode node;
  for (const char* index : {"one", "two"}) {
    REQUIRE(await<metastore::MetadataPointer>(
        [&](auto done) { node.writes->commit(index, metastore::CreateIndex{"first"}, std::move(done)); }));
  }
  std::atomic<std::uint64_t> refreshed = 0;
  const auto write_and_search = [&](const std::string& index) {
    for (std::uint64_t batch = 0; batch < batches; ++batch) {
      const splitindex::DocumentBatch documents = numbered_batch(batch * batch_size, batch_size);
      CHECK(await<splitindex::DocumentId>([&](auto done) { node.writes->append(index, documents, done); }));
      CHECK(await<void>([&](Callback<> done) { node.writes->refresh(index, std::move(done)); }));
      const std::uint64_t due = refreshed += batch_size;
      CHECK(node.count() >= due);
    }
  };
  std::vector<std::jthread> clients;
  clients.reserve(indexes.size());
  for (const char* index : indexes) {
    clients.emplace_back(write_and_search, index);
  }
  clients.clear();
  CHECK(await<void>([&](Callback<> done) { node.writes->drain(std::move(done)); }));
  CHECK(node.count() == indexes.size() * batches * batch_size);
}

}  // namespace
}  // namespace millrace::testing
