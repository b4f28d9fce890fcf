#include <deque>

#include "sources/kafka/topic_reader.hpp"
#include "test_pipeline.hpp"

namespace millrace::testing {
namespace {

using namespace sources;
using namespace std::chrono_literals;
using Offsets = Consumer::Offsets;

/// Plays the events that librdkafka's mock cluster cannot, such as the gaps that compaction and transactions leave.
struct ScriptedConsumer final : Consumer {
  Result<Event> poll(Duration /*patience*/) override {
    ++polls;
    if (script.empty()) {
      return Nothing{};
    }
    Event event = std::move(script.front());
    script.pop_front();
    return event;
  }

  Result<> accept(const Offsets& starts) override {
    positions.insert(starts.begin(), starts.end());
    return {};
  }

  Result<> give_back(const std::vector<Partition>& partitions) override {
    for (const Partition partition : partitions) {
      positions.erase(partition);
    }
    return {};
  }

  Result<> start_over(const Offsets& starts) override {
    positions = starts;
    return {};
  }

  Result<> pause(const std::vector<Partition>& partitions) override {
    paused.insert(partitions.begin(), partitions.end());
    return {};
  }

  Result<> resume(const std::vector<Partition>& partitions) override {
    for (const Partition partition : partitions) {
      paused.erase(partition);
    }
    return {};
  }

  Result<Watermarks> ask_watermarks(Partition /*partition*/) override { return held; }
  std::optional<std::uint64_t> known_end(Partition /*partition*/) override { return held.high; }
  void commit(const Offsets& offsets) override { committed = offsets; }

  std::deque<Event> script;
  Watermarks held;
  Offsets positions;
  Offsets committed;
  std::set<Partition> paused;
  int polls = 0;
};

struct Member {
  explicit Member(TestIndex& index, bool backfill = false)
      : pipeline(index), reader({.topic = "t", .backfill = backfill}, consumer, pipeline, index.clock) {}

  Result<Reading> play(std::deque<Consumer::Event> events) {
    consumer.script = std::move(events);
    return reader.step();
  }

  ScriptedConsumer consumer;
  TestPipeline pipeline;
  TopicReader reader;
};

struct Topic {
  /// Publishes offsets 0 to 4 of partition 0, and crashes.
  void publish_five() {
    Member first(index);
    REQUIRE(first.play({Consumer::Assigned{{0}}, Consumer::Message{0, 4, "old"}}));
    REQUIRE(first.pipeline.flush());
  }

  TestIndex index{metastore::SourceType::kafka};
};

TEST_CASE_FIXTURE(Topic, "gaps and trailing markers move the checkpoint, which is committed once published") {
  Member member(index);
  member.consumer.held = {0, 12};
  REQUIRE(member.play({Consumer::Assigned{{0}}, Consumer::Message{0, 3, "a"}, Consumer::Message{0, 9, "b"},
                       Consumer::CaughtUp{0, 12}}));
  CHECK(member.pipeline.lags["t/0"] == 12);
  CHECK(member.consumer.committed.empty());
  REQUIRE(member.pipeline.flush());
  REQUIRE(member.play({}));
  CHECK(index.records == Lines{"a", "b"});
  CHECK(index.dead_letters.empty());
  CHECK(member.pipeline.lags["t/0"] == 0);
  CHECK(member.consumer.committed == Offsets{{0, 12}});
}

TEST_CASE_FIXTURE(Topic, "a partition is published before it is given back, and its next owner starts there") {
  Member first(index);
  Member second(index);
  REQUIRE(first.play({Consumer::Assigned{{0, 1}}, Consumer::Message{1, 0, "a"}, Consumer::Revoked{{1}},
                      Consumer::Message{1, 1, "fetched before the revocation"}}));
  REQUIRE(second.play({Consumer::Assigned{{1}}}));
  REQUIRE(first.pipeline.flush());
  CHECK(first.consumer.positions == Offsets{{0, 0}});
  CHECK(second.consumer.positions == Offsets{{1, 1}});
  CHECK(index.records == Lines{"a"});
}

TEST_CASE_FIXTURE(Topic, "a member that the group did not wait for publishes nothing twice") {
  Member frozen(index);
  Member heir(index);
  for (Member* member : {&frozen, &heir}) {
    REQUIRE(member->play({Consumer::Assigned{{0}}, Consumer::Message{0, 0, "a"}}));
  }
  REQUIRE(heir.pipeline.flush());
  CHECK(frozen.play({Consumer::Revoked{{0}}}).error().kind == ErrorKind::conflict);
  CHECK(index.records == Lines{"a"});
}

TEST_CASE_FIXTURE(Topic, "offsets that the broker has dropped are put on record before reading goes on") {
  publish_five();
  Member member(index);
  member.consumer.held = {20, 30};
  REQUIRE(member.play({Consumer::Assigned{{0}}, Consumer::OutOfRange{0}}));
  REQUIRE(index.dead_letters.size() == 1);
  CHECK(mentions(index.dead_letters[0].reason, "offsets 5 to 19"));
  CHECK(member.consumer.positions == Offsets{{0, 20}});
}

TEST_CASE_FIXTURE(Topic, "a checkpoint past the end halts its partition alone") {
  publish_five();
  Member member(index);
  member.consumer.held = {0, 2};
  REQUIRE(member.play({Consumer::Assigned{{0, 1}}, Consumer::OutOfRange{0}, Consumer::Message{0, 7, "regrown"},
                       Consumer::CaughtUp{0, 8}, Consumer::Message{1, 0, "other"}}));
  REQUIRE(member.pipeline.flush());
  CHECK(member.pipeline.warnings == Lines{"partition halted"});
  CHECK(member.pipeline.lags["t/0"] == 2);
  CHECK(index.records == Lines{"old", "other"});
  CHECK(index.metadata->position_of("source", "t/0").offset == 5);
}

TEST_CASE_FIXTURE(Topic, "a pipeline that stays full pauses the partitions, and polling goes on") {
  Member member(index);
  REQUIRE(member.play({Consumer::Assigned{{0}}}));
  member.pipeline.has_room = false;
  REQUIRE(member.play({}));
  CHECK(member.consumer.paused.empty());
  index.clock.advance(1min);
  member.consumer.polls = 0;
  REQUIRE(member.play({}));
  CHECK(member.consumer.paused.contains(0));
  CHECK(member.consumer.polls > 0);
  member.pipeline.has_room = true;
  REQUIRE(member.play({}));
  CHECK(member.consumer.paused.empty());
}

TEST_CASE_FIXTURE(Topic, "a backfill ends once every partition is caught up and published") {
  Member member(index, true);
  CHECK(member.play({}) == Reading::goes_on);
  CHECK(member.play({Consumer::Assigned{{0, 1}}, Consumer::CaughtUp{0, 0}}) == Reading::goes_on);
  CHECK(member.play({Consumer::Message{1, 0, "a"}, Consumer::CaughtUp{1, 1}}) == Reading::finished);
  CHECK(index.records == Lines{"a"});
}

TEST_CASE_FIXTURE(Topic, "a reset tells an old pipeline nothing of what is published") {
  Ledger ledger("source", {}, index.metadata);
  ledger.record({"t/0", 0, {5}});
  REQUIRE(index.commit(metastore::ResetSource{"source"}));
  publish_five();
  ledger.learn(index.metadata);
  CHECK(ledger.published() < ledger.pushed());
}

}  // namespace
}  // namespace millrace::testing
