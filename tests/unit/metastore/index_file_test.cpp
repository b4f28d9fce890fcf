#include <doctest/doctest.h>

#include "metastore/index_file.hpp"
#include "metastore/index_json.hpp"
#include "metastore/spare.hpp"
#include "support/faulty_storage.hpp"
#include "support/manual_clock.hpp"
#include "support/seeded_randomness.hpp"
#include "support/test_storage.hpp"

namespace millrace::testing {
namespace {

using namespace metastore;
using Fault = FaultyStorage::Fault;

struct TwoWriters : TestStorage {
  TwoWriters() {
    REQUIRE(mine.commit({CreateIndex{"first"}}));
    REQUIRE(mine.commit({AddSource{"queue", SourceType::file_notifications}}));
  }

  IndexMetadata stored() { return parse_index_json(text()).value(); }
  std::string text() { return storage->get("logs/index.json").value().bytes; }

  ManualClock clock;
  SeededRandomness randomness;
  FaultyStorage faulty{*storage};
  IndexFile mine{"logs", faulty, clock, randomness};
  IndexFile theirs{"logs", *storage, clock, randomness};
};

TEST_CASE_FIXTURE(TwoWriters, "saving keeps the entry of a source that has no shard") {
  CHECK(text().contains(R"("shard_table":{"_push":{},"queue":{}})"));
}

TEST_CASE_FIXTURE(TwoWriters, "loading restores the missing entry of every source that uses shards") {
  REQUIRE(mine.commit({AddSource{"topic", SourceType::kafka}}));
  IndexMetadata lacking = stored();
  lacking.shard_table.clear();
  REQUIRE(storage->put("logs/index.json", IndexJsonWriter().write(std::make_shared<IndexMetadata>(lacking))));
  REQUIRE(text().contains(R"("shard_table":{})"));
  CHECK(theirs.commit({OpenShards{"queue", {"file"}, {"node", "token"}}}));
  CHECK(theirs.metadata()->shard_table.contains(push_source_id));
  CHECK_FALSE(theirs.metadata()->shard_table.contains("topic"));
}

TEST_CASE_FIXTURE(TwoWriters, "a writer that is behind judges its change again on what the other left") {
  REQUIRE(theirs.commit({AddSource{"theirs"}}));
  CHECK(mine.commit({AddSource{"mine"}}));
  CHECK(kind_of(theirs.commit({AddSource{"mine"}})) == ErrorKind::conflict);
  CHECK(stored().sources.size() == 4);
  REQUIRE(theirs.commit({DeleteIndex{}}));
  CHECK(kind_of(mine.commit({AddSource{"late"}})) == ErrorKind::not_found);
  CHECK_FALSE(stored().exists());
}

TEST_CASE_FIXTURE(TwoWriters,
                  "a change whose request or reply is lost is applied once, though another writer moves on") {
  for (const Fault fault : {Fault::request_lost, Fault::reply_lost}) {
    const std::uint64_t revision = stored().revision;
    faulty.spoil_once("index.json", fault);
    faulty.meanwhile = [&] { REQUIRE(theirs.commit({AddSource{fmt::format("theirs{}", revision)}})); };
    CHECK(mine.commit({AddSource{fmt::format("mine{}", revision)}}));
    CHECK(stored().revision == revision + 2);
  }
}

TEST_CASE_FIXTURE(TwoWriters, "a writer outlasts a quicker one, but not a store that keeps losing its requests") {
  int attempts = 0;
  faulty.choose_fault = [&](std::string_view key) {
    if (key.ends_with("index.json") && ++attempts <= 100) {
      REQUIRE(theirs.commit({AddSource{fmt::format("theirs{}", attempts)}}));
    }
    return Fault::none;
  };
  CHECK(mine.commit({AddSource{"mine"}}));
  CHECK(stored().sources.size() == 103);

  attempts = 0;
  faulty.choose_fault = [&](std::string_view /*key*/) {
    ++attempts;
    return Fault::request_lost;
  };
  CHECK(kind_of(mine.commit({AddSource{"lost"}})) == ErrorKind::unknown_outcome);
  CHECK(attempts == 16);
}

TEST_CASE_FIXTURE(TwoWriters, "a lost reply stays unknown once the record of it may have been pushed out") {
  faulty.spoil_once("index.json", Fault::reply_lost);
  faulty.meanwhile = [&] {
    for (int turn = 0; turn < 40; ++turn) {
      REQUIRE(theirs.commit({AddSource{fmt::format("theirs{}", turn)}}));
    }
  };
  CHECK(kind_of(mine.commit({AddSource{"mine"}})) == ErrorKind::unknown_outcome);
}

TEST_CASE_FIXTURE(TwoWriters, "memory changes only after the store has") {
  faulty.spoil_once("index.json", Fault::refused);
  CHECK(kind_of(mine.commit({AddSource{"mine"}})) == ErrorKind::io);
  CHECK(*mine.metadata() == stored());
}

TEST_CASE_FIXTURE(TwoWriters, "a file that is cut short, gone or of a later format is a failure") {
  const std::string whole = text();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    REQUIRE(kind_of(parse_index_json(whole.substr(0, size))) == ErrorKind::damaged);
  }
  CHECK(kind_of(parse_index_json(R"({"format_version":2})")) == ErrorKind::unsupported);
  CHECK(kind_of(parse_index_json(R"({"format_version":1})")) == ErrorKind::damaged);
  REQUIRE(storage->remove("logs/index.json"));
  CHECK(kind_of(mine.load()) == ErrorKind::damaged);
}

TEST_CASE_FIXTURE(TwoWriters, "any flipped bit or missing byte of the file is damage") {
  const std::string whole = text();
  for (std::size_t place = 0; place < whole.size(); ++place) {
    REQUIRE(kind_of(parse_index_json(std::string(whole).erase(place, 1))) == ErrorKind::damaged);
    for (int bit = 0; bit < 8; ++bit) {
      std::string changed = whole;
      changed[place] ^= 1 << bit;
      REQUIRE(kind_of(parse_index_json(changed)) == ErrorKind::damaged);
    }
  }
}

TEST_CASE_FIXTURE(TwoWriters, "a file whose checksum has been taken out is read") {
  CHECK(parse_index_json(text().substr(0, text().rfind(',')) + "}\n") == stored());
}

TEST_CASE_FIXTURE(TwoWriters, "a writer that never saw a lost file does not start it anew") {
  REQUIRE(storage->remove("logs/index.json"));
  const Result<> created = theirs.commit({CreateIndex{"second"}});
  REQUIRE(kind_of(created) == ErrorKind::damaged);
  CHECK(created.error().message == "cannot read logs/index.json: it has gone; run `millrace repair logs`");
  CHECK(count("index.json") == 0);
}

TEST_CASE_FIXTURE(TwoWriters, "the spare follows the definition, never goes back, and is no index.json") {
  const IndexMetadata earlier = stored();
  REQUIRE(mine.commit({ToggleSource{"queue", false}}));
  const IndexMetadata defined = stored();
  REQUIRE(mine.commit({OpenShards{"queue", {"file"}, {"node", "token"}}}));
  REQUIRE(renew_spare(*storage, "logs", earlier));
  CHECK(read_spare(*storage, "logs").value() == defined);
  CHECK(kind_of(parse_index_json(storage->get("logs/spare.json")->bytes)) == ErrorKind::damaged);
}

}  // namespace
}  // namespace millrace::testing
