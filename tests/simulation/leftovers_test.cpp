// What one life of a node or an index leaves behind must not harm the next, or pile up.

#include <doctest/doctest.h>

#include "indexing/garbage.hpp"
#include "support/test_node.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("segments that come back after they were published are neither replayed nor taken for new ones") {
  World world;
  std::map<std::string, std::string> backup;
  {
    TestNode node(world);
    REQUIRE(node.write("logs", 0, 3));
    const std::vector<storage::ListedObject> files = world.storage->list("logs/").value();
    for (const storage::ListedObject& file : files) {
      if (file.key.ends_with(".segment")) {
        backup[file.key] = world.storage->get(file.key).value().bytes;
      }
    }
    SUBCASE("the shard is open") {
      REQUIRE(node.flush("logs"));
    }
    SUBCASE("the shard is closed") {
      REQUIRE(node.drain());
    }
  }
  REQUIRE(backup.size() == 1);
  REQUIRE(world.count(".segment") == 0);
  REQUIRE(world.storage->put(backup.begin()->first, backup.begin()->second));
  TestNode node(world);
  REQUIRE(node.write("logs", 3, 2));
  REQUIRE(node.flush("logs"));
  CHECK(node.search("logs") == first_numbers(5));
}

TEST_CASE("an index that is made anew while a node is down gets nothing from that node's log") {
  World world;
  TestNode other(world, "other");
  REQUIRE(TestNode(world).write("logs", 50, 3));
  other.actors.advance(3s);
  REQUIRE(other.commit("logs", metastore::CreateIndex{"second", {}, metastore::CreateIndex::IfExists::replace}));
  TestNode restarted(world);
  REQUIRE(restarted.write("logs", 0, 1));
  REQUIRE(restarted.flush("logs"));
  CHECK(restarted.search("logs") == first_numbers(1));
}

TEST_CASE("a collection with no grace, at any step of a publish and a merge, loses nothing") {
  bool was_busy = true;
  for (int steps = 0; was_busy; ++steps) {
    CAPTURE(steps);
    World world;
    TestNode node(world);
    REQUIRE(node.write("logs", 0, 1));
    REQUIRE(node.flush("logs"));
    REQUIRE(node.write("logs", 1, 1));
    node.writes->flush("logs", [](const Result<>& /*outcome*/) {});
    for (int step = 0; step < steps; ++step) {
      was_busy = node.actors.step();
    }
    SeededRandomness randomness(0);
    REQUIRE(indexing::collect_garbage(*world.storage, "logs", node.actors.clock, randomness, 0s));
    node.actors.advance(15s);
    REQUIRE(node.search("logs") == first_numbers(2));
  }
}

TEST_CASE("a store that takes no split for hours does not make index.json grow without end") {
  World world;
  TestNode node(world);
  node.storage.choose_fault = [](std::string_view key) {
    return key.ends_with(".split") ? FaultyStorage::Fault::refused : FaultyStorage::Fault::none;
  };
  REQUIRE(node.write("logs", 0, 3));
  node.actors.advance(150min);
  const std::size_t records = node.metadata("logs")->splits.size();
  node.actors.advance(2h);
  CHECK(node.metadata("logs")->splits.size() < records * 5 / 4);
  CHECK(node.search("logs") == first_numbers(3));

  node.storage.choose_fault = [](std::string_view /*key*/) { return FaultyStorage::Fault::none; };
  node.actors.advance(1min);
  CHECK(node.metadata("logs")->published_totals().documents == 3);
}

}  // namespace
}  // namespace millrace::testing
