#include "simulation/disk.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cerrno>

#include "repair/verify.hpp"
#include "simulation/oracle.hpp"
#include "storage/folder_storage.hpp"
#include "support/manual_clock.hpp"
#include "support/seeds.hpp"
#include "support/test_node.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;

struct OnDisk {
  OnDisk() {
    world.storage = storage::make_folder_storage(folder.path, world.reads, clock);
    world.config.grace = 2s;
  }

  void send(TestNode& node) {
    const Numbers sent = oracle.issue(2);
    node.writes->append("logs", sent.batch(),
                        [this, sent](const auto& verdict) { oracle.record_verdict(sent, kind_of(verdict)); });
  }

  /// Ingests, publishes, merges and collects.
  void work() {
    TestNode node(world);
    for (int turn = 0; turn < 12; ++turn) {
      send(node);
      node.actors.advance(400ms);
      if (turn % 3 == 2) {
        std::ignore = node.flush("logs");
      }
    }
    node.actors.advance(5s);
    has_collected = node.metrics.text().contains("millrace_collected_bytes_total") &&
                    node.metrics.text().contains(R"(kind="merged")");
  }

  TemporaryFolder folder;
  Disk disk{folder.path};
  ManualClock clock;  ///< It stands still, so puts use the drafts that were prepared for them.
  World world;
  Oracle oracle;
  bool has_collected = false;
};

void audit_restart(const DiskImage& image, Oracle oracle) {
  World world;
  world.elapsed = 1h;
  world.next_seed = 1'000;
  for (const auto& [key, bytes] : image) {
    REQUIRE(world.storage->put(key, bytes));
  }
  TestNode node(world);
  node.actors.run();
  const Numbers later = oracle.issue(1);
  REQUIRE(node.write("logs", later.batch()));
  oracle.record_verdict(later, std::nullopt);
  REQUIRE(node.flush("logs"));
  oracle.audit({node.search("logs").value()});
  REQUIRE(node.logged("failed") == 0);
}

/// Cuts the power before each operation, and starts a node on what may be left. One operation in `failure_odds` fails.
/// Gives the number of operations.
std::size_t cut_power_throughout(Dice& dice, std::size_t failure_odds) {
  std::map<DiskImage, Oracle> outcomes;  // Of two moments that leave the same files, the later has promised more.
  std::size_t operations = 0;
  {
    OnDisk run;
    const auto cut_power = [&] {
      outcomes[run.disk.after_power_loss([] { return false; })] = run.oracle;
      outcomes[run.disk.after_power_loss([] { return true; })] = run.oracle;
      outcomes[run.disk.after_power_loss([&] { return dice.one_in(2); })] = run.oracle;
    };
    run.disk.before_operation = [&] {
      cut_power();
      ++operations;
      return failure_odds > 0 && dice.one_in(failure_odds) ? EIO : 0;
    };
    run.work();
    cut_power();
    run.disk.before_operation = [] { return 0; };
    REQUIRE((run.has_collected || failure_odds > 0));
  }
  for (const auto& [image, oracle] : outcomes) {
    audit_restart(image, oracle);
  }
  return operations;
}

TEST_CASE("a loss of power at any operation keeps what was acknowledged, once") {
  std::size_t operations = 0;
  for_each_seed(1, [&](Dice& dice) { operations += cut_power_throughout(dice, 0); });
  MESSAGE(operations, " crash points");
}

TEST_CASE("a loss of power keeps what was acknowledged even after writes and syncs have failed") {
  std::size_t operations = 0;
  for_each_seed(10, [&](Dice& dice) { operations += cut_power_throughout(dice, 30); });
  MESSAGE(operations, " crash points");
}

TEST_CASE_FIXTURE(OnDisk, "a full disk refuses writes, stays searchable through a restart, and recovers by itself") {
  std::optional<TestNode> node(std::in_place, world);
  REQUIRE(node->write("logs", 0, 2));
  REQUIRE(node->flush("logs"));
  REQUIRE(node->write("logs", 2, 2));
  const std::uint64_t plenty = std::exchange(disk.free_bytes, 0);
  for (int life = 0; life < 2; ++life) {
    CHECK(kind_of(node->write("logs", 99, 1)) == ErrorKind::unavailable);
    node->actors.advance(5min);
    CHECK(node->search("logs") == first_numbers(4));
    node.emplace(world);
  }
  node->actors.advance(5min);
  disk.free_bytes = plenty;
  node->actors.advance(1min);
  CHECK(node->metadata("logs")->published_totals().documents == 4);
  REQUIRE(node->write("logs", 4, 1));
  REQUIRE(node->refresh("logs"));
  CHECK(node->search("logs") == first_numbers(5));
}

TEST_CASE_FIXTURE(OnDisk, "documents leave the last of a disk to the deletions that free it") {
  TestNode node(world);
  REQUIRE(node.write("logs", 0, 2));
  REQUIRE(node.flush("logs"));
  disk.free_bytes = config::mebibyte;
  const Result<splitindex::DocumentId> refused = node.write("logs", 2, 1);
  REQUIRE(kind_of(refused) == ErrorKind::unavailable);
  CHECK(refused.error().message.contains("the disk is full"));
  REQUIRE(node.commit("logs", metastore::DeleteIndex{}));
  node.actors.advance(1min);
  CHECK(world.count(".split") == 0);
}

TEST_CASE("verify names any file that has a byte flipped or missing") {
  World world;
  {
    TestNode node(world);
    REQUIRE(node.write("logs", Numbers{0, 20}.batch(true)));
    REQUIRE(node.flush("logs"));
    REQUIRE(node.write("logs", 20, 5));
  }
  const auto report = [&] {
    const Result<repair::Findings> findings = repair::verify(*world.storage, "logs");
    return findings ? fmt::format("{}", fmt::join(findings->faults(), "\n")) : findings.error().message;
  };
  std::size_t bytes = 0;
  const std::vector<storage::ListedObject> files = world.storage->list("logs/").value();
  for (const storage::ListedObject& file : files) {
    if (file.key == "logs/spare.json") {
      continue;
    }
    const std::string sound = world.storage->get(file.key).value().bytes;
    for (std::size_t place = 0; place < sound.size(); ++place, ++bytes) {
      std::string flipped = sound;
      flipped[place] ^= 1 << (place % 8);
      for (const std::string& damaged : {flipped, std::string(sound).erase(place, 1)}) {
        REQUIRE(world.storage->put(file.key, damaged));
        REQUIRE_MESSAGE(report().contains(file.key), file.key, " at ", place);
      }
    }
    REQUIRE(world.storage->put(file.key, sound));
  }
  CHECK(report().empty());
  MESSAGE(bytes, " bytes");
}

}  // namespace
}  // namespace millrace::testing
