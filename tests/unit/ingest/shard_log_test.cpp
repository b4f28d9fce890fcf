#include <doctest/doctest.h>

#include "base/checksum.hpp"
#include "ingest/shard_log.hpp"
#include "support/numbered_documents.hpp"
#include "support/test_storage.hpp"

namespace millrace::testing {
namespace {

using namespace ingest;

struct Logged : TestStorage {
  [[nodiscard]] Result<> append(metastore::Position position) const {
    const Segment segment{7, position, {}, {numbered_batch(position.record, 2)}};
    return log.append(segment, std::array{compress_batch(segment.batches.front()).value()});
  }

  ShardLog log{*storage, {"logs", "first"}};
  std::string shard = shard_id_of(7);
};

TEST_CASE_FIXTURE(Logged, "a seal takes the next number, stops the writer and is found again") {
  REQUIRE(append({0, 0}));
  REQUIRE(append({1, 2}));
  CHECK(log.seal(shard, {}, {}) == 2);
  CHECK(kind_of(append({2, 4})) == ErrorKind::conflict);
  CHECK(log.seal(shard, {1, 2}, {}) == 2);
  CHECK(log.read(shard, {1, 2})->batches.at(0).encoded() == numbered_batch(2, 2).encoded());
}

TEST_CASE_FIXTURE(Logged, "the seal of a shard whose segments are all deleted goes at its checkpoint") {
  REQUIRE(append({0, 0}));
  REQUIRE(log.truncate(shard, 0, 1));
  CHECK(log.seal(shard, {1, 2}, {}) == 1);
  CHECK(kind_of(append({1, 2})) == ErrorKind::conflict);
}

TEST_CASE_FIXTURE(Logged, "a segment that is missing or out of place is damage, not the end of the log") {
  REQUIRE(append({1, 2}));
  CHECK(log.seal(shard, {}, {}) == 2);
  CHECK(kind_of(log.read(shard, {})) == ErrorKind::damaged);
  CHECK(kind_of(log.read(shard, {1, 3})) == ErrorKind::damaged);
}

TEST_CASE_FIXTURE(Logged, "a segment that is cut or changed anywhere is damaged") {
  REQUIRE(append({}));
  const std::string key = storage->list("").value().at(0).key;
  const std::string whole = storage->get(key).value().bytes;
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string changed = whole;
    changed[place] ^= 4;
    REQUIRE(kind_of(decode_segment(changed)) == ErrorKind::damaged);
    REQUIRE(kind_of(decode_segment(whole.substr(0, place))) == ErrorKind::damaged);
  }
  REQUIRE(storage->put(key, whole.substr(0, seal_size)));
  CHECK(kind_of(log.seal(shard, {}, {})) == ErrorKind::damaged);
}

TEST_CASE_FIXTURE(Logged, "a segment of a later format is refused by name") {
  REQUIRE(append({}));
  const std::string key = storage->list("").value().at(0).key;
  std::string later = storage->get(key).value().bytes;
  later.resize(later.size() - sizeof(std::uint64_t));
  later[4] = 99;
  put_fixed(later, checksum(later));
  REQUIRE(storage->put(key, later));
  CHECK(log.read(shard, {}).error().message ==
        fmt::format("cannot read {}: it has format version 99, and this build reads 1", key));
}

TEST_CASE("a budget serves requests in order, and one that could never fit when nothing else is held") {
  const auto budget = std::make_shared<ByteBudget>(10);
  std::vector<std::size_t> served;
  const auto request = [&](std::size_t bytes) {
    return budget->reserve(bytes,
                           [&, bytes](const Result<Reservation>& given) { served.push_back(given ? bytes : 0); });
  };
  Reservation held = budget->charge(8);
  const auto large = request(5);
  request(1);
  CHECK(served.empty());
  budget->give_up(large.value());
  request(50);
  CHECK(served == std::vector<std::size_t>{0, 1});
  held.reset();
  CHECK(served.back() == 50);
}

}  // namespace
}  // namespace millrace::testing
