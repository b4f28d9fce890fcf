#include "ingest/recent_ids.hpp"

#include <doctest/doctest.h>

#include "support/manual_clock.hpp"

namespace millrace::ingest {
namespace {

using namespace std::chrono_literals;
using Fate = IdClaim::Fate;

struct Window {
  /// The claim appears in the slot once it is granted.
  void ask(const std::string& id, std::shared_ptr<IdClaim>& slot) {
    ids.claim({hash_id("incarnation", id)}, [&slot](std::shared_ptr<IdClaim> granted) { slot = std::move(granted); });
  }

  std::shared_ptr<IdClaim> claim(const std::string& id) {
    std::shared_ptr<IdClaim> granted;
    ask(id, granted);
    REQUIRE(granted);
    return granted;
  }

  /// Tells whether the id was new.
  bool store(const std::string& id) { return std::exchange(claim(id)->fates.front(), Fate::stored) != Fate::stored; }

  testing::ManualClock clock;
  RecentIds ids{clock, 4};
};

TEST_CASE_FIXTURE(Window, "a repeat waits for the fate of the first copy") {
  for (const Fate fate : {Fate::not_stored, Fate::stored}) {
    std::shared_ptr<IdClaim> first = claim("a");
    std::shared_ptr<IdClaim> second;
    ask("a", second);
    CHECK_FALSE(second);
    CHECK(claim("b"));
    first->fates.front() = fate;
    first.reset();
    REQUIRE(second);
    CHECK(second->fates.front() == fate);
  }
}

TEST_CASE_FIXTURE(Window, "an id is remembered for the whole window, however the generations fall") {
  clock.advance(id_window - 1s);
  CHECK(store("a"));
  clock.advance(2s);
  CHECK(store("b"));
  clock.advance(id_window - 3s);
  CHECK(claim("a")->fates.front() == Fate::stored);
  // That repeat began a new window for it.
  clock.advance(id_window - 1s);
  CHECK_FALSE(store("a"));
  clock.advance(id_window);
  CHECK(store("c"));
  clock.advance(id_window);
  CHECK(store("a"));
}

TEST_CASE_FIXTURE(Window, "memory keeps the last ids, and no more than twice as many") {
  for (int id = 0; id < 9; ++id) {
    CHECK(store(std::to_string(id)));
  }
  CHECK(claim("5")->fates.front() == Fate::stored);
  CHECK(claim("0")->fates.front() == Fate::not_stored);
}

TEST_CASE_FIXTURE(Window, "memory is not trusted for one window after the start, or after an unknown outcome") {
  CHECK(claim("a")->forgotten_up_to == clock.now());
  clock.advance(id_window);
  CHECK(claim("a")->forgotten_up_to == Time::min());
  claim("a")->fates.front() = Fate::unknown;
  CHECK(claim("a")->forgotten_up_to == clock.now());
}

}  // namespace
}  // namespace millrace::ingest
