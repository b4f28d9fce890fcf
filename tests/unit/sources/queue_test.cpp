#include <algorithm>
#include <optional>

#include "sources/sqs/notification.hpp"
#include "sources/sqs/queue_reader.hpp"
#include "support/seeded_randomness.hpp"
#include "test_pipeline.hpp"

namespace millrace::testing {
namespace {

using namespace sources;
using namespace std::chrono_literals;
using std::chrono::seconds;

std::string record(std::string_view event, std::string_view object) {
  return fmt::format(
      R"({{"eventVersion":"2.3","eventName":"{}","new":1,"s3":{{"bucket":{{"name":"b"}},"object":{}}}}})", event,
      object);
}

std::vector<NotifiedFile> files_in(std::string_view records) {
  return parse_notification(fmt::format(R"({{"Records":[{}]}})", records), MessageType::s3_notification).value();
}

TEST_CASE("every created object of an event is named, with its key decoded once") {
  const std::vector<NotifiedFile> expected{FileVersion{{"b", "dt=1/a b+é%41.json"}, 7, "abc", "v1"},
                                           FileAddress{"b", "unsized"}};
  CHECK(files_in(record("ObjectCreated:Put",
                        R"({"key":"dt%3D1%2Fa+b%2B%C3%A9%2541.json","size":7,"eTag":"\"abc\"","versionId":"v1"})") +
                 "," + record("ObjectRemoved:Delete", R"({"key":"gone"})") + "," +
                 record("ObjectCreated:Put", R"({"key":"folder/","size":0,"eTag":"d"})") + "," +
                 record("s3:ObjectCreated:PutTagging", R"({"key":"tagged"})") + "," +
                 record("s3:ObjectCreated:Copy", R"({"key":"unsized"})")) == expected);
}

TEST_CASE("a test event names nothing, and an SNS envelope is opened") {
  const auto* const enveloped = R"({"Type":"Notification","Message":"{\"Event\":\"s3:TestEvent\"}"})";
  CHECK(parse_notification(enveloped, MessageType::s3_notification).value().empty());
  CHECK(parse_notification(R"({"Type":"Notification","Message":"s3://b/a+b\n"})", MessageType::raw_uri).value() ==
        std::vector<NotifiedFile>{FileAddress{"b", "a+b"}});
}

TEST_CASE("an event cannot name a local file, or a key that is not text") {
  for (const std::string& body :
       {std::string("s3://b/k"), std::string("{}"), std::string(R"({"Records":[{"eventVersion":"3.0"}]})"),
        std::string(R"({"Records":[{"eventName":"ObjectCreated:Put",
                       "s3":{"bucket":{"name":""},"object":{"key":"/etc/passwd"}}}]})"),
        fmt::format(R"({{"Records":[{}]}})", record("ObjectCreated:Put", R"({"key":"%FF"})"))}) {
    CAPTURE(body);
    CHECK_FALSE(parse_notification(body, MessageType::s3_notification));
  }
}

struct TestQueue final : Queue {
  struct Entry {
    std::string body;
    Time hidden_until = {};
    std::string receipt = {};
  };

  explicit TestQueue(const Clock& clock) : clock(clock) {}

  Result<std::vector<QueueMessage>> receive(seconds /*wait*/, seconds hidden_for) override {
    std::vector<QueueMessage> messages;
    for (Entry& entry : entries) {
      if (entry.hidden_until <= clock.now() && messages.size() < 3) {
        entry = {entry.body, clock.now() + hidden_for, std::to_string(++deliveries)};
        messages.push_back({"id", entry.receipt, entry.body});
      }
    }
    return messages;
  }

  Result<> hide(std::span<const std::string> receipts, seconds hidden_for) override {
    for (Entry& entry : entries) {
      entry.hidden_until =
          std::ranges::contains(receipts, entry.receipt) ? clock.now() + hidden_for : entry.hidden_until;
    }
    return {};
  }

  Result<> remove(std::span<const std::string> receipts) override {
    std::erase_if(entries, [&](const Entry& entry) { return std::ranges::contains(receipts, entry.receipt); });
    return {};
  }

  const Clock& clock;
  std::vector<Entry> entries;
  int deliveries = 0;
};

struct QueueSource {
  struct Generation {
    explicit Generation(QueueSource& source)
        : pipeline(source.index),
          reader({"url", MessageType::raw_uri}, source.queue, source.files, pipeline, source.index.clock) {}

    void step(int steps = 10) {
      for (; steps > 0; --steps) {
        REQUIRE(reader.step());
      }
    }

    void settle() {
      step(30);
      REQUIRE(pipeline.flush());
      step(1);
    }

    TestPipeline pipeline;
    QueueReader reader;
  };

  void upload(const std::string& key, std::string contents) {
    files.contents[key] = std::move(contents);
    notify(key);
  }

  void notify(const std::string& key) { queue.entries.push_back({fmt::format("s3://b/{}", key)}); }
  [[nodiscard]] std::size_t shards() const { return index.metadata->shards_of("source").size(); }

  TestIndex index{metastore::SourceType::file_notifications};
  TestFiles files;
  TestQueue queue{index.clock};
};

TEST_CASE_FIXTURE(QueueSource, "a message stays, hidden, until its file is published") {
  upload("a", "one\n");
  Generation node(*this);
  for (int round = 0; round < 20; ++round) {
    node.pipeline.has_room = round % 10 < 2;
    node.step();
    index.clock.advance(15s);
  }
  CHECK(queue.entries.size() == 1);
  CHECK(queue.deliveries == 1);
  node.pipeline.has_room = true;
  node.settle();
  CHECK(queue.entries.empty());
  CHECK(index.records == Lines{"one\n"});
}

TEST_CASE_FIXTURE(QueueSource, "a duplicate is not deleted ahead of the publish, and new contents are a new file") {
  upload("a", "one\n");
  Generation node(*this);
  node.step();
  notify("a");
  node.step();
  CHECK(queue.entries.size() == 2);
  node.settle();
  upload("a", "two\n");
  node.settle();
  CHECK(index.records == Lines{"one\n", "two\n"});
  CHECK(queue.entries.empty());
}

TEST_CASE_FIXTURE(QueueSource, "a crash between publish and delete doubles nothing, however long the outage") {
  upload("a", "one\n");
  {
    Generation crashed(*this);
    crashed.step();
    REQUIRE(crashed.pipeline.flush());
  }
  index.clock.advance(48h);
  Generation node(*this);
  node.settle();
  CHECK(index.records == Lines{"one\n"});
  CHECK(queue.entries.empty());
  CHECK(shards() == 1);
  index.clock.advance(1h);
  node.step();
  CHECK(shards() == 0);
}

TEST_CASE_FIXTURE(QueueSource, "a frozen reader's file is taken over at its checkpoint, and it can publish no more") {
  const Lines lines = long_lines(3);
  upload("a", joined(lines));
  Generation frozen(*this);
  frozen.step(2);
  REQUIRE(frozen.pipeline.flush());
  frozen.step(1);
  index.clock.advance(2min);
  Generation node(*this);
  node.step(1);
  CHECK(frozen.pipeline.flush().error().kind == ErrorKind::conflict);
  node.settle();
  CHECK((index.records == lines));
}

TEST_CASE_FIXTURE(QueueSource, "what can never be read is a dead letter, and leaves the queue") {
  queue.entries.push_back({"not a URI"});
  notify("absent");
  upload("replaced", "one\n");
  Generation node(*this);
  node.step(1);
  files.contents["replaced"] = "two\n";
  node.settle();
  REQUIRE(index.dead_letters.size() == 3);
  CHECK(index.dead_letters[0].record == "not a URI");
  CHECK(mentions(index.dead_letters[1].reason, "s3://b/absent"));
  CHECK(mentions(index.dead_letters[2].reason, "was replaced"));
  CHECK(queue.entries.empty());
}

TEST_CASE("through duplicates, failed reads and crashes of two nodes, each file is indexed once") {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    CAPTURE(seed);
    SeededRandomness random(seed);
    QueueSource source;
    std::array<std::optional<QueueSource::Generation>, 2> nodes;
    Lines expected;
    for (int turn = 0; turn < 200; ++turn) {
      auto& node = nodes[random.below(2)];
      if (!node) {
        node.emplace(source);
      }
      source.files.failing = random.below(10) == 0;
      const std::uint64_t action = random.below(12);
      if (action == 0) {
        source.upload(std::to_string(expected.size()), fmt::format("{:03}\n", expected.size()));
        expected.push_back(fmt::format("{:03}\n", expected.size()));
      } else if (action == 1 && !expected.empty()) {
        source.notify(std::to_string(random.below(expected.size())));
      } else if (action == 2) {
        source.index.clock.advance(seconds(random.below(90)));
      } else if (action == 3 || (action == 4 && !node->pipeline.flush())) {
        node.reset();
      } else {
        node->step(1);
      }
    }
    source.files.failing = false;
    QueueSource::Generation last(source);
    for (int round = 0; round < 10; ++round) {
      source.index.clock.advance(61s);
      last.settle();
    }
    std::ranges::sort(source.index.records);
    REQUIRE(source.index.records == expected);
    REQUIRE(source.queue.entries.empty());
    REQUIRE(source.index.dead_letters.empty());
  }
}

}  // namespace
}  // namespace millrace::testing
