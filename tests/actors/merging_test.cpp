#include <doctest/doctest.h>

#include <algorithm>

#include "splitindex/file/inspection.hpp"
#include "support/test_node.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;
using metastore::SourceType;

std::vector<metastore::SplitMetadata> published(const TestNode& node) {
  std::vector<metastore::SplitMetadata> splits = node.metadata("logs")->splits;
  std::erase_if(splits, [](const auto& split) { return !split.is_published(); });
  return splits;
}

/// Source `a` reads the even numbers below `count`, and `b` the odd ones.
void add_two_sources(World& world, TestNode& node, std::uint64_t count) {
  for (std::uint64_t number = 0; number < count; ++number) {
    world.feeds[number % 2 == 0 ? "a" : "b"].push_back(number);
  }
  REQUIRE(node.commit("logs", metastore::CreateIndex{"first", {.publish_interval = 200ms}}));
  REQUIRE(node.commit("logs", metastore::AddSource{"a", SourceType::kafka}));
  REQUIRE(node.commit("logs", metastore::AddSource{"b", SourceType::file}));
}

std::shared_ptr<const splitindex::Split> open(World& world, const TestNode& node,
                                              const metastore::SplitMetadata& split) {
  const std::string key = metastore::IndexLocation{"logs", node.metadata("logs")->incarnation}.split_key(split.id);
  const auto bytes = std::make_shared<const std::string>(world.storage->get(key).value().bytes);
  return splitindex::Split::open(key, bytes, splitindex::make_page_cache(config::mebibyte)).value();
}

TEST_CASE("the ids of two sources would differ even if they had drawn the same origin") {
  World world;
  TestNode node(world);
  add_two_sources(world, node, 2);
  node.actors.advance(1s);
  std::set<std::uint64_t> sequences;
  for (const metastore::SplitMetadata& split : published(node)) {
    sequences.insert(splitindex::id_ranges(*open(world, node, split)).at(0).first.sequence);
  }
  CHECK(sequences.size() == 2);
}

TEST_CASE("a planner that restarts again and again never plans a split of another source") {
  World world;
  TestNode node(world);
  add_two_sources(world, node, 400);
  std::size_t seen = 0;
  int restarts = 0;
  for (int tick = 0; tick < 1'200; ++tick) {
    node.actors.advance(100ms);
    if (tick % 30 == 20 && tick < 200) {
      restarts += node.actors.kill("logs/a/merge_planner") ? 1 : 0;
    }
    const std::vector<std::uint64_t> found = node.search("logs").value();
    REQUIRE(found.size() >= std::exchange(seen, found.size()));
    REQUIRE(std::ranges::adjacent_find(found) == found.end());
  }
  CHECK(restarts >= 5);
  CHECK(node.search("logs") == first_numbers(400));
  CHECK(node.logged("merge failed") == 0);
  CHECK(published(node).size() <= 6);
  for (const metastore::SplitMetadata& split : node.metadata("logs")->splits) {
    const auto is_own = [&](std::uint64_t number) { return (number % 2 == 0) == (split.provenance.source_id == "a"); };
    CHECK(std::ranges::all_of(numbers_in(open(world, node, split)), is_own));
  }
}

TEST_CASE("the compactor joins the splits of several sources once no planner owns them") {
  World world;
  TestNode node(world);
  add_two_sources(world, node, 4);
  node.actors.advance(30min);
  REQUIRE(published(node).size() == 2);
  SUBCASE("they have matured") {}
  SUBCASE("their sources are deleted") {
    REQUIRE(node.commit("logs", metastore::DeleteSource{"a"}));
    REQUIRE(node.commit("logs", metastore::DeleteSource{"b"}));
  }
  node.actors.advance(2h);
  REQUIRE(published(node).size() == 1);
  CHECK(published(node).front().provenance.source_id == metastore::compacted_source_id);
  CHECK(node.search("logs") == first_numbers(4));
  CHECK(world.count(".split") == 1);
}

TEST_CASE("a source that is reset, or deleted and added again, reads from its beginning") {
  World world;
  TestNode node(world);
  add_two_sources(world, node, 2);
  node.actors.advance(1s);
  REQUIRE(node.commit("logs", metastore::ToggleSource{"a", false}));
  REQUIRE(node.commit("logs", metastore::ToggleSource{"a", true}));
  node.actors.advance(1s);
  CHECK(node.search("logs") == first_numbers(2));
  REQUIRE(node.commit("logs", metastore::ResetSource{"a"}));
  REQUIRE(node.commit("logs", metastore::DeleteSource{"b"}));
  REQUIRE(node.commit("logs", metastore::AddSource{"b", SourceType::file}));
  node.actors.advance(1s);
  CHECK(node.search("logs") == std::vector<std::uint64_t>{0, 0, 1, 1});
}

TEST_CASE("a merge that loses a race is dropped quietly") {
  World world;
  TestNode node(world);
  node.actors.merge_pool.held = true;
  for (const std::uint64_t number : {1, 0}) {
    REQUIRE(node.write("logs", number, 1));
    REQUIRE(node.flush("logs"));
  }
  REQUIRE(node.actors.merge_pool.pending() == 1);
  REQUIRE(node.commit("logs", metastore::MarkSplits{{published(node).front().id}}));
  node.actors.merge_pool.held = false;
  node.actors.advance(3h);
  CHECK(node.search("logs") == first_numbers(1));
  CHECK(node.logged("failed") == 0);
  CHECK(world.count(".split") == 1);
}

TEST_CASE("a damaged split is set aside, and holds up neither writes nor other merges") {
  World world;
  TestNode node(world);
  REQUIRE(node.write("logs", 0, 1));
  REQUIRE(node.flush("logs"));
  const std::string damaged = published(node).front().id;
  REQUIRE(world.storage->remove(node.catalog.snapshot("logs").value()->splits->front().key));
  for (const std::uint64_t number : {1, 2}) {
    REQUIRE(node.write("logs", number, 1));
    REQUIRE(node.flush("logs"));
  }
  node.actors.advance(5min);
  CHECK(node.logged("merge failed") == 1);
  CHECK(node.logged("actor failed") == 0);
  REQUIRE(published(node).size() == 2);
  CHECK(published(node).front().id == damaged);
}

TEST_CASE("retention goes by a split's newest document, and by arrival for one with no time") {
  World world;
  TestNode node(world);
  REQUIRE(node.commit("logs", metastore::CreateIndex{"first", {.merge = false, .retention = {.period = 2h}}}));
  const std::string old = R"({"n":9,"@timestamp":"2020-01-01T00:00:00Z"})";
  for (const std::vector<std::string>& documents : std::vector<std::vector<std::string>>{
           {old}, {old, R"({"n":1})"}, {old, R"({"n":0,"timestamp":"2024-03-01T05:00:00Z"})"}}) {
    REQUIRE(node.write("logs", batch_of(documents)));
    REQUIRE(node.flush("logs"));
  }
  node.actors.advance(1h);
  CHECK(node.search("logs") == std::vector<std::uint64_t>{0, 1, 9, 9});
  node.actors.advance(2h);
  CHECK(node.search("logs") == std::vector<std::uint64_t>{0, 9});
  CHECK(world.count(".split") == 1);
}

}  // namespace
}  // namespace millrace::testing
