#include <doctest/doctest.h>

#include <algorithm>

#include "actors/runtime/system.hpp"
#include "support/test_node.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;
using Fault = FaultyStorage::Fault;

/// Remembers the verdict on each numbered document.
class Ledger {
 public:
  void send(TestNode& node) { sent_.push_back(node.send("logs", sent_.size(), 1)); }

  /// Acknowledged documents are there once, refused ones never, and the others at most once.
  void audit(const std::vector<std::uint64_t>& found) const {
    for (std::uint64_t number = 0; number < sent_.size(); ++number) {
      CAPTURE(number);
      const std::optional<ErrorKind> failure = kind_of(sent_[number].get());
      const auto copies = std::ranges::count(found, number);
      REQUIRE(copies >= (failure ? 0 : 1));
      REQUIRE(copies <= (failure == ErrorKind::unavailable ? 0 : 1));
    }
  }

  [[nodiscard]] std::size_t acknowledged() const {
    return std::ranges::count_if(sent_, [](const auto& pending) { return pending.get().has_value(); });
  }

 private:
  std::vector<Pending<splitindex::DocumentId>> sent_;
};

void ignore_outcome(const Result<>& /*outcome*/) {}

supervision::ActorStatus status_of(TestNode& node, std::string_view path) {
  const std::vector<supervision::ActorStatus> all = actors::board_of(node.actors.system()).actors();
  const auto found = std::ranges::find(all, path, &supervision::ActorStatus::path);
  REQUIRE(found != all.end());
  return *found;
}

TEST_CASE("each actor fails in turn, at every step of a write, a publish and a merge") {
  for (const std::string actor :
       {"logs/_push/source", "logs/_push/indexer", "logs/_push/packager", "logs/_push/uploader", "logs/_push/publisher",
        "logs/_push/merge_planner", "logs/_push/merge_executor", "logs/_compacted/merge_planner", "logs/janitor",
        "logs/metastore", "logs/supervisor", "_node/presence"}) {
    bool was_busy = true;
    for (int steps = 0; was_busy; steps += 3) {
      CAPTURE(actor);
      CAPTURE(steps);
      World world;
      TestNode node(world);
      Ledger ledger;
      ledger.send(node);
      REQUIRE(node.write("other", 0, 1));
      REQUIRE(node.flush("logs"));
      ledger.send(node);
      node.writes->flush("logs", ignore_outcome);
      for (int step = 0; step < steps; ++step) {
        was_busy = node.actors.step();
        if (step == 10) {  // The flush is not to overtake the write.
          node.writes->flush("logs", ignore_outcome);
        }
      }
      REQUIRE(node.actors.kill(actor));
      node.actors.run();
      REQUIRE(node.logged("actor failed actor=" + actor + ' ') == 1);
      REQUIRE(node.logged("actor restarting actor=" + actor + ' ') == 1);
      REQUIRE(node.write("other", 1, 1));

      node.actors.advance(100ms);
      REQUIRE(node.logged("actor started actor=" + actor + ' ') == 2);
      ledger.send(node);
      node.actors.advance(11s);
      ledger.audit(node.search("logs").value());
      REQUIRE(ledger.acknowledged() >= 2);
      REQUIRE(node.search("other") == first_numbers(2));
      REQUIRE(node.logged("index=other source=_push generation=2") == 0);
    }
  }
}

TEST_CASE("the log tells the story of a restart, and the delay doubles until a generation has lasted") {
  World world;
  TestNode node(world);
  REQUIRE(node.write("logs", 0, 1));
  const auto restart = [&](Duration wait) {
    node.lines.clear();
    REQUIRE(node.actors.kill("logs/_push/indexer"));
    node.actors.advance(wait);
  };
  restart(100ms);
  const std::string fields = "actor=logs/_push/indexer index=logs source=_push generation=";
  CHECK(node.lines.front() ==
        "2024-03-01T00:00:00.000Z error   actor failed " + fields + "1 reason=\"the actor was killed\"\n");
  CHECK(node.logged("actor stopped") == 6);
  CHECK(node.logged("actor restarting " + fields + "1 reason=\"the actor was killed\" delay_ms=100") == 1);
  CHECK(node.logged("actor started " + fields + "2") == 1);
  restart(200ms);
  CHECK(node.logged("delay_ms=200") == 1);
  restart(1min);
  CHECK(node.logged("delay_ms=400") == 1);
  restart(100ms);
  CHECK(node.logged("delay_ms=100") == 1);
  CHECK(node.metrics.text().contains("millrace_actor_restarts_total{actor=\"logs/_push/indexer\"} 4"));
}

TEST_CASE("the board shows which actor failed and why, until its group is no longer needed") {
  using enum supervision::ActorState;
  World world;
  TestNode node(world);
  REQUIRE(node.write("logs", 0, 1));
  REQUIRE(node.actors.kill("logs/_push/indexer"));
  node.actors.advance(1ms);
  CHECK(status_of(node, "logs/_push/indexer").state == restarting);
  CHECK(status_of(node, "logs/_push/source").state == stopped);
  CHECK(status_of(node, "logs/janitor").state == running);

  node.actors.advance(1min);
  const supervision::ActorStatus indexer = status_of(node, "logs/_push/indexer");
  CHECK(indexer.state == running);
  CHECK(indexer.generation == 2);
  CHECK(indexer.restarts == 1);
  CHECK(indexer.last_error == "the actor was killed");
  CHECK(status_of(node, "logs/_push/source").restarts == 0);

  const supervision::Board& board = actors::board_of(node.actors.system());
  const std::size_t actor_count = board.actors().size();
  for (int round = 0; round < 20; ++round) {
    REQUIRE(node.actors.kill("logs/supervisor"));
    node.actors.advance(1min);
  }
  CHECK(board.actors().size() == actor_count);
  const std::vector<supervision::Event> events = board.events();
  CHECK(events.size() == supervision::Board::kept_events);
  CHECK(events.front().name == "actor failed");
  CHECK(events.front().actor == "logs/_push/indexer");
}

TEST_CASE("a backlog counts the messages that wait and the replies that are owed") {
  World world;
  TestNode node(world);
  REQUIRE(node.write("logs", 0, 1));
  const Pending<> drained;
  node.writes->drain(drained.callback());
  std::uint64_t most_owed_by_packager = 0;
  while (!drained.is_done() && node.actors.step()) {
    most_owed_by_packager = std::max(most_owed_by_packager, status_of(node, "logs/_push/packager").backlog);
  }
  CHECK(most_owed_by_packager == 2);  // The request to package, and the outcome of that work.
  node.actors.advance(1min);
  for (const supervision::ActorStatus& actor : actors::board_of(node.actors.system()).actors()) {
    CAPTURE(actor.path);
    CHECK(actor.backlog == 0);
  }
}

TEST_CASE("a failure of the root is reported") {
  World world;
  std::string reason;
  TestNode node(world);
  node.writes->on_failure([&](const Error& cause) { reason = cause.message; });
  REQUIRE(node.actors.kill("_node/root"));
  CHECK(kind_of(node.write("logs", 0, 1)) == ErrorKind::unavailable);
  CHECK(reason == "the actor was killed");
}

TEST_CASE("no mix of crashes and storage faults loses or doubles a document, and the log drains after them") {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    CAPTURE(seed);
    SeededRandomness dice(seed);
    World world;
    world.config.grace = 1s;
    Ledger ledger;
    for (int life = 0; life < 5; ++life) {
      TestNode node(world);
      node.storage.choose_fault = [&](std::string_view /*key*/) {
        return dice.below(12) == 0 ? static_cast<Fault>(1 + dice.below(3)) : Fault::none;
      };
      for (int turn = 0; turn < 12; ++turn) {
        ledger.send(node);
        if (dice.below(3) == 0) {
          node.writes->flush("logs", ignore_outcome);
        }
        if (dice.below(2) == 0) {
          node.actors.advance(std::chrono::milliseconds(dice.below(2'000)));
        }
        for (std::uint64_t steps = dice.below(40); steps > 0; --steps) {
          node.actors.step();
        }
      }
    }
    TestNode node(world);
    node.actors.advance(1min);
    ledger.audit(node.search("logs").value());
    REQUIRE(ledger.acknowledged() > 0);
    REQUIRE(node.metadata("logs")->shards_of(metastore::push_source_id).empty());
    REQUIRE(node.catalog.fresh_bytes() == 0);
  }
}

}  // namespace
}  // namespace millrace::testing
