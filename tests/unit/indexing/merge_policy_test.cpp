#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "indexing/merge_policy.hpp"
#include "indexing/retention.hpp"
#include "support/seeded_randomness.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;
using namespace indexing;
using metastore::SplitMetadata;
using Ids = std::vector<std::string>;

struct Planning {
  Planning() { index.sources = {{"a", {}}, {"b", {}}}; }

  SplitMetadata& add(const std::string& id, const std::string& source_id, Duration age = {}) {
    SplitMetadata& split = index.splits.emplace_back();
    split.id = id;
    split.state = metastore::SplitState::published;
    split.provenance = {source_id, "node", 0, 0, now - age, now - age};
    split.newest_time = now - age;
    split.document_count = 10;
    split.footer = {0, 100};
    return split;
  }

  static Ids ids(const std::vector<SplitMetadata>& splits) {
    Ids found;
    std::ranges::transform(splits, std::back_inserter(found), &SplitMetadata::id);
    return found;
  }

  Ids plan(Traffic traffic = Traffic::quiet) { return ids(plan_merge({index, config, now, {}}, "a", "node", traffic)); }
  Ids compaction() { return ids(plan_compaction({index, config, now, {}})); }

  metastore::IndexMetadata index;
  config::IndexingConfig config;
  Time now = Time(1000 * 24h + 20h);
};

TEST_CASE_FIXTURE(Planning, "a planner takes only the young published splits of its own source, node and partition") {
  add("mine", "a");
  add("other source", "b");
  add("other node", "a").provenance.node_id = "elsewhere";
  add("other partition", "a").provenance.partition = 1;
  add("mature", "a", 2h);
  add("full", "a").document_count = config.split_documents / 2;
  add("staged", "a").state = metastore::SplitState::staged;
  add("compacted", std::string(metastore::compacted_source_id));
  CHECK(plan().empty());
  add("also mine", "a");
  CHECK(plan() == Ids{"mine", "also mine"});
  CHECK(plan(Traffic::busy).empty());
  index.settings.merge = false;
  CHECK(plan().empty());
}

TEST_CASE_FIXTURE(Planning, "splits with very many fields are full long before they are large") {
  for (const char* id : {"1", "2", "3", "4"}) {
    add(id, "a").footer.size = 15 * config::mebibyte;
  }
  CHECK(plan() == Ids{"1", "2"});
}

TEST_CASE_FIXTURE(Planning, "the compactor joins what no planner owns, within a day and in order of time") {
  add("young", "a");
  add("later", "a", 3h);
  add("yesterday", "a", 24h);
  add("earlier", "b", 5h);
  add("orphan", "deleted", 4h);
  CHECK(compaction() == Ids{"earlier", "orphan", "later"});
  index.settings.retention.period = 2h;
  CHECK(compaction().empty());
}

TEST_CASE_FIXTURE(Planning, "the compactor takes over the young splits of a node that has gone") {
  for (const char* id : {"1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"}) {
    add(id, "a");
  }
  CHECK(compaction().empty());
  CHECK(
      !plan_compaction({index, config, now, {}, [](const std::string& node_id) { return node_id != "node"; }}).empty());
}

TEST_CASE_FIXTURE(Planning, "the small splits of a node that has stopped writing pass to its heir, and to no other") {
  const auto plan_on = [this](std::string_view node_id) {
    MergeScope scope{index, config, now, {}};
    scope.heir_of = [](const std::string& /*node_id*/) { return "node"; };
    return ids(plan_merge(scope, "a", node_id, Traffic::quiet));
  };
  add("mine", "a");
  add("small", "a").provenance.node_id = "writer";
  add("also small", "a").provenance.node_id = "writer";
  add("other source", "b").provenance.node_id = "writer";
  SplitMetadata& large = add("large", "a");
  large.provenance.node_id = "writer";
  large.document_count = config.split_documents / 5;
  CHECK(plan_on("writer") == Ids{"small", "also small"});
  CHECK(plan_on("node").empty());
  now += bequest_delay(config);
  CHECK(plan_on("writer").empty());
  CHECK(plan_on("node") == Ids{"mine", "small", "also small"});
}

TEST_CASE("however splits arrive, each document is rewritten a bounded number of times and few splits are left") {
  constexpr double smallest = 1e-5;
  for (const double growth : {1.3, 5.0}) {
    SeededRandomness dice;
    std::vector<double> weights;
    std::vector<int> rewrites;
    for (int commit = 0; commit < 1'000; ++commit) {
      weights.push_back(smallest * static_cast<double>(1 + dice.below(100)));
      rewrites.push_back(0);
      for (Neighbours picked; (picked = pick_neighbours(weights, growth)).count > 0;) {
        for (const std::size_t first = picked.first; --picked.count > 0;) {
          weights[first] += weights[first + 1];
          rewrites[first] = std::max(rewrites[first], rewrites[first + 1]);
          weights.erase(weights.begin() + first + 1);
          rewrites.erase(rewrites.begin() + first + 1);
        }
        REQUIRE(++rewrites[picked.first] <= 1 + (std::log(1 / smallest) / std::log(growth)));
        if (weights[picked.first] >= full_weight) {
          weights.erase(weights.begin() + picked.first);
          rewrites.erase(rewrites.begin() + picked.first);
        }
      }
      REQUIRE(weights.size() < 32);
    }
  }
}

TEST_CASE_FIXTURE(Planning, "retention by size drops the oldest splits, and never the newest") {
  add("middle", "a", 2h);
  add("newest", "a", 1h);
  add("oldest", "a", 3h);
  CHECK(expired_splits(index, now).empty());
  index.settings.retention.max_bytes = 200;
  CHECK(expired_splits(index, now) == Ids{"oldest"});
  index.settings.retention.max_bytes = 1;
  CHECK(expired_splits(index, now) == Ids{"oldest", "middle"});
  index.settings.retention = {2h, {}};
  CHECK(expired_splits(index, now) == Ids{"oldest"});
}

}  // namespace
}  // namespace millrace::testing
