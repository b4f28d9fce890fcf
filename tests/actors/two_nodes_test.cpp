#include <doctest/doctest.h>

#include "support/test_node.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;

void advance_both(TestNode& one, TestNode& two, Duration time) {
  for (Duration passed{}; passed < time; passed += 500ms) {
    one.actors.advance(500ms);
    two.actors.advance(500ms);
  }
}

TEST_CASE("two nodes write one index, and each sees what the other has published within five seconds") {
  World world;
  TestNode one(world, "one");
  TestNode two(world, "two");
  for (std::uint64_t number = 0; number < 20; number += 2) {
    REQUIRE(one.write("logs", number, 1));
    REQUIRE(two.write("logs", number + 1, 1));
    REQUIRE(one.flush("logs"));
    REQUIRE(two.flush("logs"));
    advance_both(one, two, 5s);
    REQUIRE(one.search("logs") == first_numbers(number + 2));
    REQUIRE(two.search("logs") == first_numbers(number + 2));
  }
  CHECK(one.logged("taken over") + two.logged("taken over") == 0);
  CHECK(one.logged("failed") + two.logged("failed") == 0);
}

TEST_CASE("a node sees an index that another made and left between two of its looks") {
  World world;
  TestNode one(world, "one");
  one.actors.advance(10s);
  {
    TestNode two(world, "two");
    REQUIRE(two.write("logs", 0, 2));
    REQUIRE(two.drain());
  }
  one.actors.advance(5s);
  CHECK(one.search("logs") == first_numbers(2));
}

TEST_CASE("the shard of a frozen node is taken over, and it acknowledges nothing into it when it wakes") {
  World world;
  TestNode frozen(world, "one");
  TestNode other(world, "two");
  REQUIRE(frozen.write("logs", 0, 3));
  REQUIRE(frozen.refresh("logs"));
  other.actors.advance(8s);
  CHECK(other.search("logs") == first_numbers(0));
  other.actors.advance(8s);
  CHECK(other.search("logs") == first_numbers(3));

  SUBCASE("it writes first") {
    CHECK(kind_of(frozen.write("logs", 99, 1)) == ErrorKind::unavailable);
  }
  SUBCASE("it publishes first") {
    CHECK_FALSE(frozen.flush("logs"));
  }
  frozen.actors.advance(16s);
  REQUIRE(frozen.write("logs", 3, 1));
  advance_both(frozen, other, 15s);
  CHECK(frozen.search("logs") == first_numbers(4));
  CHECK(other.search("logs") == first_numbers(4));
}

TEST_CASE("a node that has not heard of a deletion acknowledges nothing into the deleted index") {
  World world;
  TestNode frozen(world, "one");
  REQUIRE(frozen.write("logs", 50, 3));
  TestNode other(world, "two");
  REQUIRE(other.commit("logs", metastore::DeleteIndex{}));
  other.actors.advance(1h);
  CHECK(kind_of(frozen.write("logs", 99, 1)) == ErrorKind::unavailable);
  REQUIRE(frozen.write("logs", 0, 1));
  REQUIRE(frozen.flush("logs"));
  CHECK(frozen.search("logs") == first_numbers(1));
}

TEST_CASE("in a cluster a quiet shard is closed, and the next write opens another") {
  World world;
  world.is_clustered = true;
  TestNode node(world);
  for (std::uint64_t number = 0; number < 2; ++number) {
    REQUIRE(node.write("logs", number, 1));
    node.actors.advance(world.config.quiet_period);
    CHECK(node.metadata("logs")->shards_of(metastore::push_source_id).size() == 1);
    node.actors.advance(2 * world.config.quiet_period);
    CHECK(node.metadata("logs")->shards_of(metastore::push_source_id).empty());
    CHECK(node.search("logs") == first_numbers(number + 1));
  }
  CHECK(node.logged("failed") == 0);
}

TEST_CASE("two nodes that both run a source publish each of its documents once") {
  World world;
  world.feeds["a"] = first_numbers(100);
  TestNode one(world, "one");
  REQUIRE(one.commit("logs", metastore::CreateIndex{"first", {.publish_interval = 1s}}));
  REQUIRE(one.commit("logs", metastore::AddSource{"a", metastore::SourceType::file}));
  TestNode two(world, "two");
  advance_both(one, two, 1min);
  CHECK(one.logged("actor failed") + two.logged("actor failed") > 0);
  CHECK(two.search("logs") == first_numbers(100));
}

}  // namespace
}  // namespace millrace::testing
