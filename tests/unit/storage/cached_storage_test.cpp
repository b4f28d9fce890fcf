#include "storage/cached_storage.hpp"

#include <doctest/doctest.h>

#include <fstream>

#include "storage/block_cache.hpp"
#include "support/seeds.hpp"
#include "support/test_storage.hpp"

namespace millrace::testing {
namespace {

using storage::CostedBytes;
using Reply = std::shared_ptr<std::optional<Result<CostedBytes>>>;

constexpr std::uint64_t block = storage::BlockCache::block_bytes;

std::string random_bytes(Dice dice, std::size_t size) {
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(dice.bits()); });
  return bytes;
}

/// Each job of `requests` is a request to the store that has not been answered.
struct Cached {
  explicit Cached(std::uint64_t capacity = 100 * block) {
    REQUIRE(store->put("a.split", contents));
    cached = storage::make_cached_storage(*store, folder.path, capacity, disk).value();
    object = cached->open("a.split");
  }

  [[nodiscard]] Reply start(ByteRange range) const {
    Reply reply = std::make_shared<Reply::element_type>();
    object->read_costed(range, [reply](Result<CostedBytes> read) { *reply = std::move(read); });
    return reply;
  }

  void settle() {
    while (requests.pending() + disk.pending() > 0) {
      requests.run_all();
      disk.run_all();
    }
  }

  CostedBytes read(ByteRange range) {
    const Reply reply = start(range);
    settle();
    REQUIRE((reply->value().value().bytes == contents.substr(range.offset, range.size)));
    return **std::move(*reply);
  }

  /// As a search does first.
  void read_footer() { read({contents.size() - 10, 10}); }

  [[nodiscard]] std::string cache_path() const { return std::filesystem::directory_iterator(folder.path)->path(); }

  const std::string contents = random_bytes(Dice(1), (9 * block) + 500);
  TemporaryFolder folder;
  ManualExecutor requests;
  ManualExecutor disk;
  std::unique_ptr<storage::Storage> store = storage::make_memory_storage(requests);
  std::unique_ptr<storage::Storage> cached;
  std::shared_ptr<const storage::Object> object;
};

TEST_CASE_FIXTURE(Cached, "the store is asked for the blocks that are missing, and for neighbours at once") {
  read_footer();
  CHECK(read({(2 * block) + 5, 1}).requested_bytes == block);
  const CostedBytes around = read({5, 5 * block});
  CHECK(around.requests == 2);
  CHECK(around.requested_bytes == 5 * block);
  CHECK_FALSE(around.is_from_cache);
  const CostedBytes again = read({0, 6 * block});
  CHECK(again.requests == 0);
  CHECK(again.is_from_cache);
}

TEST_CASE_FIXTURE(Cached, "reads at the same time share a request, until its blocks are on the disk") {
  const Reply first = start({0, 2 * block});
  object = cached->open("a.split");
  const Reply second = start({block, 7});
  CHECK(requests.pending() == 1);
  requests.run_all();
  const Reply third = start({3, block});
  CHECK(requests.pending() == 0);
  CHECK(first->value().value().requests == 1);
  CHECK(second->value().value().requests == 0);
  CHECK_FALSE(second->value().value().is_from_cache);
  CHECK(third->value().value().is_from_cache);
  CHECK(second->value().value().bytes == contents.substr(block, 7));
  CHECK((third->value().value().bytes == contents.substr(3, block)));
}

TEST_CASE_FIXTURE(Cached, "a failure reaches all who shared the request, and is not kept") {
  REQUIRE(store->remove("a.split"));
  const Reply first = start({0, 10});
  const Reply second = start({0, 10});
  settle();
  CHECK(kind_of(first->value()) == ErrorKind::not_found);
  CHECK(kind_of(second->value()) == ErrorKind::not_found);
  REQUIRE(store->put("a.split", contents));
  const Reply too_far = start({contents.size() - 1, 2});
  settle();
  CHECK(kind_of(too_far->value()) == ErrorKind::damaged);
  CHECK(read({0, 10}).requests == 1);
  read_footer();
}

TEST_CASE("a blocking read brings in what follows, as far as the object is known to go") {
  const Cached fixture(1'000 * block);
  const std::string& contents = fixture.contents;
  REQUIRE(fixture.object->read_bytes({contents.size() - 10, 10}) == contents.substr(contents.size() - 10));
  REQUIRE(fixture.object->read_bytes({5, 10}) == contents.substr(5, 10));
  REQUIRE(fixture.store->remove("a.split"));
  CHECK((fixture.object->read_bytes({0, contents.size()}) == contents));
}

TEST_CASE("a full cache drops the block that was used longest ago") {
  Cached fixture(2 * block);
  for (const std::uint64_t number : {0, 1, 0, 2}) {
    fixture.read({number * block, block});
  }
  CHECK(fixture.read({0, block}).requests == 0);
  CHECK(fixture.read({block, block}).requests == 1);
}

TEST_CASE_FIXTURE(Cached, "damage to the cache's file costs a request and changes no byte") {
  read({0, block});
  std::fstream(cache_path(), std::ios::in | std::ios::out).seekp(5'000) << "damage";
  std::string into(10, '\0');
  CHECK(object->try_read({5'000, into.size()}, into.data()) == false);
  CHECK(read({0, block}).requests == 1);
  read({0, block});
  CHECK(read({0, block}).requests == 0);
}

TEST_CASE_FIXTURE(Cached, "a split that is put is at hand until it is removed") {
  const auto file = storage::ScratchFile::create(folder.path + "/scratch").value();
  const std::string large = contents + contents;
  REQUIRE(file->append(large));
  REQUIRE(cached->put("b.split", contents));
  REQUIRE(cached->put_file("c.split", *file));
  REQUIRE(store->remove_all({"b.split", "c.split"}));
  CHECK((cached->open("b.split")->read_bytes({0, contents.size()}) == contents));
  CHECK((cached->open("c.split")->read_bytes({0, large.size()}) == large));
  REQUIRE(cached->remove("b.split"));
  CHECK(kind_of(cached->open("b.split")->read_bytes({0, 1})) == ErrorKind::not_found);
}

TEST_CASE("any reads in any order get the object's bytes, and the file stays within its capacity") {
  for_each_seed(30, [](Dice& dice) {
    const std::uint64_t capacity = dice.one_of({0, 1, 3, 20}) * block;
    Cached fixture(capacity);
    std::vector<std::pair<ByteRange, Reply>> reads;
    for (int step = 0; step < 100; ++step) {
      ManualExecutor& executor = dice.one_in(2) ? fixture.requests : fixture.disk;
      if (executor.pending() > 0 && !dice.one_in(3)) {
        executor.run_one(dice.below(executor.pending()));
        continue;
      }
      const std::uint64_t offset = dice.below(fixture.contents.size());
      const ByteRange range{offset,
                            std::min(dice.below(dice.one_of({100UL, 4 * block})), fixture.contents.size() - offset)};
      reads.emplace_back(range, fixture.start(range));
      fixture.object = dice.one_in(10) ? fixture.cached->open("a.split") : fixture.object;
    }
    fixture.settle();
    for (const auto& [range, reply] : reads) {
      REQUIRE((reply->value().value().bytes == fixture.contents.substr(range.offset, range.size)));
    }
    CHECK(std::filesystem::file_size(fixture.cache_path()) <= capacity);
  });
}

}  // namespace
}  // namespace millrace::testing
