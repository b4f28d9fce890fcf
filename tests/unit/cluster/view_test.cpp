#include "cluster/view.hpp"

#include <doctest/doctest.h>

#include <map>

#include "cluster/shares.hpp"

namespace millrace::cluster {
namespace {

View view_of(int count) {
  View view{"node-0"};
  for (int number = 0; number < count; ++number) {
    view.members.push_back({"node-" + std::to_string(number), "", true, true, NodeState::ready});
  }
  return view;
}

TEST_CASE("keys are spread evenly, and a node that comes takes keys only for itself") {
  const View before = view_of(4);
  const View after = view_of(5);
  std::map<std::string, int> shares;
  for (int number = 0; number < 10'000; ++number) {
    const std::string key = "split-" + std::to_string(number);
    const std::string holder = after.searcher_of(key, {}).value();
    ++shares[holder];
    REQUIRE((holder == "node-4" || holder == before.searcher_of(key, {})));
    REQUIRE(after.searcher_of(key, {"node-4"}) == before.searcher_of(key, {}));
  }
  REQUIRE(shares.size() == 5);
  for (const auto& share : shares) {
    CHECK(share.second == doctest::Approx(2'000).epsilon(0.08));
  }
}

TEST_CASE("a few large splits are shared out evenly, and many small ones keep their searchers") {
  const View view = view_of(4);
  for (const std::size_t count : {4, 8, 1'000}) {
    std::vector<std::string> keys(count);
    std::vector<Load> loads;
    loads.reserve(count);
    for (std::string& key : keys) {
      loads.push_back({key = "split-" + std::to_string(loads.size()), 100});
    }
    std::map<std::string, std::size_t> taken;
    for (const auto& [key, node_id] : share_out(view, loads, {})) {
      CHECK(++taken[node_id] <= count / 4 * 5 / 4);
      CHECK((count < 1'000 || node_id == view.searcher_of(key, {})));
    }
    CHECK(taken.size() == 4);
  }
}

TEST_CASE("work goes only to ready nodes that have the role") {
  View view = view_of(2);
  view.members[0].indexes = false;
  view.members[1].searches = false;
  CHECK(view.indexer_of("logs") == "node-1");
  CHECK(view.searcher_of("split", {}) == "node-0");
  for (const NodeState state : {NodeState::starting, NodeState::draining, NodeState::cut_off, NodeState::unreachable}) {
    view.members[1].state = state;
    CHECK(!view.indexer_of("logs"));
  }
}

}  // namespace
}  // namespace millrace::cluster
