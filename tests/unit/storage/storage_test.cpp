#include <doctest/doctest.h>

#include <filesystem>
#include <thread>

#include "storage/folder_storage.hpp"
#include "storage/scratch_file.hpp"
#include "support/manual_clock.hpp"
#include "support/test_storage.hpp"

namespace millrace::testing {
namespace {

using storage::Storage;

struct EitherStorage {
  EitherStorage() {
    SUBCASE("in a folder") {
      store = storage::make_folder_storage(folder.path + "/not/yet/made", io, clock);
    }
    SUBCASE("in memory") {
      store = storage::make_memory_storage(io);
    }
  }

  TemporaryFolder folder;
  ManualExecutor io;
  ManualClock clock;
  std::unique_ptr<Storage> store;
};

TEST_CASE_FIXTURE(EitherStorage, "a conditional put holds only for the version that it names") {
  CHECK(kind_of(store->put_if("a/key", "zero", "absent")) == ErrorKind::conflict);
  const storage::Version first = store->put_if("a/key", "one", {}).value();
  CHECK(kind_of(store->put_if("a/key", "two", {})) == ErrorKind::conflict);
  const storage::Version second = store->put_if("a/key", "two", first).value();
  CHECK(kind_of(store->put_if("a/key", "three", first)) == ErrorKind::conflict);
  CHECK(store->get("a/key")->bytes == "two");
  CHECK(store->get("a/key")->version == second);
}

TEST_CASE_FIXTURE(EitherStorage, "objects are listed in order, read by range and removed") {
  const auto file = storage::ScratchFile::create(folder.path + "/scratch").value();
  REQUIRE(file->append("0123456789"));
  REQUIRE(store->put_file("a/deep/file", *file));
  REQUIRE(store->put("a/b", "x"));
  REQUIRE(store->put("ab/c", "y"));
  const std::vector<storage::ListedObject> listed = store->list("a/").value();
  REQUIRE(listed.size() == 2);
  CHECK(listed[1].key == "a/deep/file");
  CHECK(listed[1].size == 10);
  CHECK(store->list_folders() == std::vector<std::string>{"a", "ab"});
  CHECK(store->open("a/deep/file")->read_bytes({7, 3}) == "789");
  CHECK(kind_of(store->open("a/deep/file")->read_bytes({7, 4})) == ErrorKind::damaged);
  REQUIRE(store->remove("a/deep/file"));
  CHECK(store->remove("a/deep/file"));
  CHECK(kind_of(store->open("a/deep/file")->read_bytes({0, 1})) == ErrorKind::not_found);
}

TEST_CASE_FIXTURE(EitherStorage, "a key cannot leave the root") {
  for (const std::string key : {"../out", "a/../../out", "/out", "a//b", ".drafts/a", ""}) {
    CHECK(kind_of(store->put(key, "x")) == ErrorKind::invalid_argument);
  }
}

TEST_CASE("puts in quick succession keep their own bytes, and leave no draft behind") {
  const TemporaryFolder folder;
  ManualExecutor io;
  ManualClock clock;
  auto store = storage::make_folder_storage(folder.path, io, clock);
  for (int number = 0; number < 20; ++number) {
    REQUIRE(store->put_if(fmt::format("a/{}", number), std::to_string(number), {}));
    io.run_all();
  }
  for (int number = 0; number < 20; ++number) {
    CHECK(store->get(fmt::format("a/{}", number))->bytes == std::to_string(number));
  }
  store.reset();
  CHECK(std::filesystem::is_empty(folder.path + "/.drafts"));
}

TEST_CASE("a put after a pause does not miss the draft that was prepared for it and then discarded") {
  const TemporaryFolder folder;
  ManualExecutor io;
  ManualClock clock;
  const auto store = storage::make_folder_storage(folder.path, io, clock);
  REQUIRE(store->put("a/key", "first"));
  REQUIRE(store->put("a/key", "second"));
  io.run_all();
  REQUIRE_FALSE(std::filesystem::is_empty(folder.path + "/.drafts"));
  clock.advance(std::chrono::seconds(1));
  REQUIRE(store->discard_unfinished_puts({}));
  CHECK(store->put("a/key", "third"));
}

TEST_CASE("writers that share only a folder never lose an update") {
  const TemporaryFolder folder;
  ManualExecutor io;
  ManualClock clock;
  REQUIRE(storage::make_folder_storage(folder.path, io, clock)->put("a/counter", "0"));
  const auto add_twenty = [&] {
    ManualExecutor own_io;
    const auto store = storage::make_folder_storage(folder.path, own_io, clock);
    for (int added = 0, attempts = 0; added < 20 && attempts < 1'000; ++attempts) {
      const auto [text, version] = store->get("a/counter").value();
      added += store->put_if("a/counter", std::to_string(std::stoi(text) + 1), version) ? 1 : 0;
    }
  };
  std::array threads{std::thread(add_twenty), std::thread(add_twenty), std::thread(add_twenty)};
  std::ranges::for_each(threads, &std::thread::join);
  CHECK(storage::make_folder_storage(folder.path, io, clock)->get("a/counter")->bytes == "60");
}

}  // namespace
}  // namespace millrace::testing
