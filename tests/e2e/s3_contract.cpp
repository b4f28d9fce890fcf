// The storage interface on a real server. test_s3.py starts one, and names an empty bucket in MILLRACE_TEST_BUCKET.

#include <doctest/doctest.h>

#include <atomic>
#include <deque>
#include <filesystem>
#include <thread>

#include "storage/aws/awaited.hpp"
#include "storage/s3/listing.hpp"
#include "storage/s3/s3_storage.hpp"
#include "storage/scratch_file.hpp"
#include "support/seeded_randomness.hpp"

namespace millrace::storage {
namespace {

struct LiveBucket {
  LiveBucket() {
    const aws::Variables environment = aws::process_environment();
    REQUIRE(environment.has("MILLRACE_TEST_BUCKET"));
    session = aws::Session::create(environment, clock, randomness).value();
    bucket = s3::Bucket::open(*session, environment["MILLRACE_TEST_BUCKET"]).value();
    storage = open_s3_storage(*session, bucket->uri(root), clock, randomness).value();
  }

  std::vector<std::string> keys(const std::string& prefix) const {
    std::vector<std::string> found;
    const std::vector<ListedObject> objects = storage->list(prefix).value();
    found.reserve(objects.size());
    for (const ListedObject& object : objects) {
      found.push_back(object.key);
    }
    return found;
  }

  SystemClock clock;
  SystemRandomness randomness;
  std::string root = randomness.unique_id() + "/a b/";
  std::unique_ptr<aws::Session> session;
  std::optional<s3::Bucket> bucket;
  std::unique_ptr<Storage> storage;
};

TEST_CASE_FIXTURE(LiveBucket, "awkward keys are put, listed, read and removed as they are") {
  const std::vector<std::string> awkward{"d.x", "d/x", "e/%41 +&=?#~'\"<é>", "f+g h/i"};
  for (const std::string& key : awkward) {
    REQUIRE(storage->put(key, key));
    CHECK(storage->get(key).value().bytes == key);
  }
  REQUIRE(bucket->put(root + ".hidden/x", "not ours"));
  CHECK(keys("") == awkward);
  CHECK(keys("f+g ") == std::vector<std::string>{"f+g h/i"});
  CHECK(storage->list_folders().value() == std::vector<std::string>{"d", "e", "f+g h"});
  CHECK(storage->put("../outside", "x").error().kind == ErrorKind::invalid_argument);

  REQUIRE(storage->remove("d.x"));
  CHECK(storage->remove("d.x"));
  CHECK(storage->get("d.x").error().kind == ErrorKind::not_found);
  REQUIRE(storage->remove_all(awkward));
  CHECK(keys("").empty());
}

TEST_CASE_FIXTURE(LiveBucket, "a range is read exactly, or is past the end") {
  REQUIRE(storage->put("digits", "0123456789"));
  REQUIRE(storage->put("empty", ""));
  const auto digits = storage->open("digits");
  CHECK(digits->read_bytes({7, 3}).value() == "789");
  CHECK(digits->read_bytes({10, 0}).value().empty());
  CHECK(storage->open("empty")->read_bytes({0, 0}).value().empty());
  for (const ByteRange range : {ByteRange{7, 4}, {10, 1}, {11, 0}}) {
    CHECK(digits->read_bytes(range).error().kind == ErrorKind::damaged);
  }
  CHECK(storage->open("absent")->read_bytes({0, 1}).error().kind == ErrorKind::not_found);
}

TEST_CASE_FIXTURE(LiveBucket, "a read that is pinned to a version does not see the next") {
  REQUIRE(bucket->put(root + "file", "first"));
  const s3::ObjectStatus status = bucket->status(root + "file").value();
  CHECK(bucket->read(root + "file", {0, status.size}, status.version).value() == "first");
  REQUIRE(bucket->put(root + "file", "other"));
  CHECK(bucket->read(root + "file", {0, status.size}, status.version).error().kind == ErrorKind::conflict);
  CHECK(bucket->status(root + "absent").error().kind == ErrorKind::not_found);
}

TEST_CASE_FIXTURE(LiveBucket, "racing conditional puts lose no update") {
  const Version first = storage->put_if("counter", "0", std::nullopt).value();
  CHECK(storage->put_if("counter", "x", std::nullopt).error().kind == ErrorKind::conflict);
  std::atomic<int> wins = 0;
  const auto race = [&] {
    for (int attempt = 0; attempt < 20; ++attempt) {
      const VersionedBytes seen = storage->get("counter").value();
      wins += storage->put_if("counter", std::to_string(std::stoi(seen.bytes) + 1), seen.version).has_value();
    }
  };
  {
    const std::array racers{std::jthread(race), std::jthread(race), std::jthread(race)};
  }
  CHECK(wins >= 20);
  CHECK(storage->get("counter").value().bytes == std::to_string(wins));
  CHECK(storage->put_if("counter", "x", first).error().kind == ErrorKind::conflict);
}

TEST_CASE_FIXTURE(LiveBucket, "a file of many parts comes back byte for byte, also through concurrent reads") {
  testing::SeededRandomness seeded;
  std::string bytes;
  while (bytes.size() < (41 << 20)) {
    put_fixed(bytes, seeded.next());
  }
  const auto file = ScratchFile::create(std::filesystem::temp_directory_path() / randomness.unique_id()).value();
  REQUIRE(file->append(bytes));
  REQUIRE(storage->put_file("large.split", *file));
  CHECK((storage->get("large.split").value().bytes == bytes));

  std::vector<ByteRange> ranges;
  std::deque<aws::Awaited<std::string>> reads;
  for (int count = 0; count < 200; ++count) {
    ranges.push_back({seeded.below(40 << 20), seeded.below(20'000)});
    reads.emplace_back([&](auto done) { storage->open("large.split")->read_async(ranges.back(), done); });
  }
  for (std::size_t at = 0; at < ranges.size(); ++at) {
    CHECK((reads[at].get().value() == bytes.substr(ranges[at].offset, ranges[at].size)));
  }
}

TEST_CASE_FIXTURE(LiveBucket, "listing and deleting go past a thousand keys") {
  std::vector<std::string> many;
  for (int number = 1000; number < 2013; ++number) {
    many.push_back(fmt::format("{}/x", number));
    REQUIRE(storage->put(many.back(), "x"));
  }
  CHECK(keys("") == many);
  CHECK(storage->list_folders().value().size() == many.size());
  REQUIRE(storage->remove_all(many));
  CHECK(keys("").empty());
}

TEST_CASE_FIXTURE(LiveBucket, "unfinished uploads of splits are discarded once they are old") {
  for (const char* key : {"logs/a.split", "backup.tar"}) {
    REQUIRE(session->call(bucket->prepare("POST", root + key, {{"uploads", ""}})).value().ok());
  }
  REQUIRE(storage->discard_unfinished_puts(std::chrono::years(100)));
  CHECK(s3::list_uploads(*bucket, root).value().size() == 2);
  REQUIRE(storage->discard_unfinished_puts({}));
  const std::vector<s3::UnfinishedUpload> left = s3::list_uploads(*bucket, root).value();
  REQUIRE(left.size() == 1);
  CHECK(left[0].key == root + "backup.tar");
}

}  // namespace
}  // namespace millrace::storage
