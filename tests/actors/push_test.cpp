#include <doctest/doctest.h>

#include "support/test_node.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;
using Fault = FaultyStorage::Fault;

TEST_CASE("a document is durable when acknowledged, searchable within a second and published within ten") {
  World world;
  TestNode node(world);
  REQUIRE(node.write("logs", 0, 3));
  CHECK(world.count(".segment") == 1);
  node.actors.advance(1s);
  CHECK(node.search("logs") == first_numbers(3));
  CHECK(world.count(".split") == 0);
  node.actors.advance(9s);
  CHECK(node.metadata("logs")->published_totals().documents == 3);
  CHECK(node.search("logs") == first_numbers(3));
  CHECK(world.count(".segment") == 0);
  CHECK(node.catalog.fresh_bytes() == 0);
}

TEST_CASE("writes that arrive together share a segment, and their ids follow one another") {
  World world;
  TestNode node(world);
  const std::array sent{node.send("logs", 0, 2), node.send("logs", 2, 3), node.send("logs", 5, 1)};
  node.actors.run();
  CHECK(world.count(".segment") == 1);
  CHECK(sent[1].get()->sequence == 2);
  CHECK(sent[2].get()->sequence == 5);
}

TEST_CASE("many refreshes leave few runs") {
  World world;
  TestNode node(world);
  for (std::uint64_t number = 0; number < 100; ++number) {
    REQUIRE(node.write("logs", number, 1));
    REQUIRE(node.refresh("logs"));
    REQUIRE(node.search("logs") == first_numbers(number + 1));
  }
  CHECK(node.catalog.snapshot("logs").value()->runs.size() < 10);
}

TEST_CASE("after a crash a search waits for the replay, and later documents have greater ids") {
  World world;
  const splitindex::DocumentId before = TestNode(world).write("logs", 0, 4).value();
  TestNode node(world);
  CHECK(kind_of(node.search("logs")) == ErrorKind::unavailable);
  node.actors.run();
  CHECK(node.search("logs") == first_numbers(4));
  CHECK(node.metadata("logs")->shards_of(metastore::push_source_id).empty());
  CHECK(node.write("logs", 4, 1)->origin > before.origin);
}

TEST_CASE("a pipeline that fails while it takes a shard over leaves none of it unsearched") {
  for (int calls_done = 0; calls_done < 12; ++calls_done) {
    INFO("after ", calls_done, " calls to storage");
    World world;
    REQUIRE(TestNode(world).write("logs", 0, 4));
    TestNode node(world);
    ManualExecutor& io = node.actors.io_pool;
    io.held = true;
    node.actors.run();
    for (int call = 0; call < calls_done && io.pending() > 0; ++call) {
      io.run_one();
      node.actors.run();
    }
    node.actors.kill("logs/_push/uploader");
    node.actors.advance(1s);
    io.held = false;
    do {
      REQUIRE(node.search("logs").value_or(first_numbers(4)) == first_numbers(4));
    } while (node.actors.step());
    CHECK(node.search("logs") == first_numbers(4));
  }
}

TEST_CASE("a drained node leaves nothing to replay, and takes no more writes") {
  World world;
  TestNode node(world);
  const auto sent = node.send("logs", 0, 1);
  node.actors.run();
  const auto racing = node.send("logs", 1, 1);
  REQUIRE(node.drain());
  CHECK(sent.get());
  CHECK(racing.get());
  CHECK(node.metadata("logs")->published_totals().documents == 2);
  CHECK(node.metadata("logs")->shards_of(metastore::push_source_id).empty());
  CHECK(world.count(".segment") == 0);
  CHECK(kind_of(node.write("logs", 2, 1)) == ErrorKind::unavailable);
}

TEST_CASE("a write whose fate is unknown is reported as such, and one that was refused never appears") {
  World world;
  TestNode node(world);
  node.storage.spoil_once(".segment", Fault::reply_lost);
  CHECK(kind_of(node.write("logs", 0, 1)) == ErrorKind::unknown_outcome);
  REQUIRE(node.write("logs", 1, 1));
  node.storage.spoil_once(".segment", Fault::refused);
  CHECK(kind_of(node.write("logs", 99, 1)) == ErrorKind::unavailable);
  REQUIRE(node.flush("logs"));
  CHECK(node.search("logs") == first_numbers(2));
}

TEST_CASE("an index stays searchable while storage takes no writes, and recovers when it does") {
  World world;
  TestNode node(world);
  REQUIRE(node.write("logs", 0, 3));
  std::string refused;
  SUBCASE("nothing can be written") {}
  SUBCASE("no seal can be written") {
    refused = ".segment";
  }
  node.storage.choose_fault = [&](std::string_view key) {
    return key.ends_with(refused) ? Fault::refused : Fault::none;
  };
  for (int turn = 0; turn < 10; ++turn) {
    CHECK(kind_of(node.write("logs", 99, 1)) == ErrorKind::unavailable);
    node.actors.advance(10s);
    CHECK(node.search("logs") == first_numbers(3));
  }
  refused = "nothing";
  node.actors.advance(30s);
  CHECK(node.write("logs", 3, 1));
  CHECK(node.flush("logs"));
  CHECK(node.search("logs") == first_numbers(4));
}

TEST_CASE("a change of settings fails no write that is under way, and holds for the next") {
  for (int steps = 0; steps < 30; ++steps) {
    World world;
    TestNode node(world);
    REQUIRE(node.write("logs", 0, 1));
    const Pending<metastore::MetadataPointer> updated;
    node.writes->commit("logs", metastore::UpdateIndex{{.publish_interval = 1s}}, updated.callback());
    for (int step = 0; step < steps; ++step) {
      node.actors.step();
    }
    REQUIRE(node.write("logs", 1, 1));
    REQUIRE(updated.get());
    REQUIRE(node.write("logs", 2, 1));
    node.actors.advance(1s);
    REQUIRE(node.metadata("logs")->published_totals().documents == 3);
    REQUIRE(world.count(".segment") == 0);
  }
}

TEST_CASE("a damaged segment fails searches and writes by name, and is kept") {
  World world;
  REQUIRE(TestNode(world).write("logs", 0, 4));
  const std::string key = world.storage->list("logs/").value().front().key;
  std::string bytes = world.storage->get(key).value().bytes;
  bytes[bytes.size() / 2] ^= 1;
  REQUIRE(world.storage->put(key, bytes));
  TestNode node(world);
  CHECK(kind_of(node.write("logs", 4, 1)) == ErrorKind::unavailable);
  node.actors.advance(2h);
  CHECK(kind_of(node.search("logs")) == ErrorKind::damaged);
  CHECK(node.search("logs").error().message.contains(key));
  CHECK(world.storage->get(key));
}

TEST_CASE("an unreadable index.json is never taken for an empty index, and spares the others") {
  World world;
  REQUIRE(world.storage->put("bad/index.json", "{"));
  TestNode node(world);
  CHECK(kind_of(node.search("bad")) == ErrorKind::damaged);
  CHECK(kind_of(node.write("bad", 0, 1)) == ErrorKind::damaged);
  CHECK(world.storage->get("bad/index.json")->bytes == "{");
  CHECK(node.write("good", 0, 1));
}

TEST_CASE("writers wait while indexing is behind, and are refused when their patience ends") {
  World world;
  world.config.ingest_memory = 100;
  TestNode node(world);
  node.actors.heavy_pool.held = true;
  REQUIRE(node.write("logs", 0, 100));
  const Pending<ingest::Reservation> first;
  node.writes->reserve(10, first.callback());
  node.actors.advance(4s);
  CHECK_FALSE(first.is_done());
  const Pending<ingest::Reservation> second;
  node.writes->reserve(10, second.callback());
  node.actors.advance(1s);
  CHECK(kind_of(first.get()) == ErrorKind::unavailable);
  node.actors.heavy_pool.held = false;
  node.actors.run();
  CHECK(second.get());
}

TEST_CASE("an index that is deleted or cleared starts empty, and its files go after the grace") {
  World world;
  TestNode node(world);
  REQUIRE(node.write("logs", 10, 2));
  REQUIRE(node.flush("logs"));
  REQUIRE(node.write("logs", 12, 2));
  REQUIRE(node.refresh("logs"));
  SUBCASE("deleted") {
    REQUIRE(node.commit("logs", metastore::DeleteIndex{}));
    CHECK(kind_of(node.search("logs")) == ErrorKind::not_found);
    CHECK(kind_of(node.refresh("logs")) == ErrorKind::not_found);
  }
  SUBCASE("cleared") {
    REQUIRE(node.commit("logs", metastore::ClearIndex{"second"}));
    CHECK(node.search("logs") == first_numbers(0));
  }
  REQUIRE(node.write("logs", 0, 1));
  node.actors.advance(9min);
  CHECK(world.count(".split") == 2);
  node.actors.advance(3min);
  CHECK(world.count(".split") == 1);
  CHECK(node.metadata("logs")->retired_incarnations.empty());
  CHECK(node.search("logs") == first_numbers(1));
}

TEST_CASE("only a write or a creation starts actors for a new name") {
  World world;
  TestNode node(world);
  CHECK(kind_of(node.flush("absent")) == ErrorKind::not_found);
  CHECK(kind_of(node.commit("absent", metastore::DeleteIndex{})) == ErrorKind::not_found);
  CHECK(kind_of(node.write("../absent", 0, 1)) == ErrorKind::invalid_argument);
  CHECK(node.logged("absent") == 0);
}

}  // namespace
}  // namespace millrace::testing
