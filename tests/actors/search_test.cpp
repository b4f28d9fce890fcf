#include <doctest/doctest.h>

#include <optional>

#include "actors/search/search_actors.hpp"
#include "metastore/layout.hpp"
#include "search/permits.hpp"
#include "splitindex/document/batch_builder.hpp"
#include "splitindex/writer/split_writer.hpp"
#include "storage/memory_storage.hpp"
#include "support/actor_fixture.hpp"

namespace millrace::actors {
namespace {

using namespace std::chrono_literals;
using search::SearchResult;
using Reply = std::shared_ptr<std::optional<Result<SearchResult>>>;
using Names = std::vector<std::string>;

/// The search pool is held, so that a test decides which leaf runs when. Every leaf that holds a permit is a job in it.
struct SearchFixture : testing::ActorFixture {
  SearchFixture() { search_pool.held = true; }
  ~SearchFixture() { kill_everything(); }

  /// Publishes a split for each document, and gives their keys.
  Names add_index(const std::string& name, const Names& documents) {
    metastore::IndexMetadata index;
    index.incarnation = "first";
    Names keys;
    for (const std::string& document : documents) {
      const std::string padded = document + std::string(splitindex::json_padding, ' ');
      splitindex::BatchBuilder builder;
      REQUIRE(builder.add({padded.data(), document.size()}));
      const splitindex::NumberedBatch batch{std::move(builder).finish(), {1, index.splits.size()}};
      std::string bytes;
      const auto summary = splitindex::write_split({&batch, 1}, {{}, {"@timestamp"}, {}}, [&](std::string_view piece) {
        bytes.append(piece);
        return Result<>();
      });
      metastore::SplitMetadata& split = index.splits.emplace_back();
      split.id = std::to_string(index.splits.size());
      split.state = metastore::SplitState::published;
      split.footer = summary.value().footer;
      split.time_bounds = summary->time_bounds;
      keys.push_back(metastore::IndexLocation{name, index.incarnation}.split_key(split.id));
      REQUIRE(storage->put(keys.back(), bytes));
    }
    catalog.set_metadata(name, std::make_shared<const metastore::IndexMetadata>(std::move(index)));
    return keys;
  }

  Reply start(const Names& indexes) {
    search::Search search = options;
    for (const std::string& index : indexes) {
      search.targets.push_back({index});
    }
    search.spec = std::make_shared<const splitindex::SearchSpec>(spec);
    Reply reply = std::make_shared<Reply::element_type>();
    service->search(std::move(search), [reply](Result<SearchResult> result) { *reply = std::move(result); });
    run();
    return reply;
  }

  void run_leaf(std::size_t place = 0) {
    search_pool.run_one(place);
    run();
  }

  void run_everything() {
    search_pool.held = false;
    run();
    search_pool.held = true;
  }

  std::unique_ptr<storage::Storage> storage = storage::make_memory_storage(io_pool);
  metastore::Catalog catalog;
  std::unique_ptr<search::SearchService> service =
      make_search_service(system(), {catalog, *storage, splitindex::make_page_cache(1 << 20), search_pool, 1, 4});
  search::Search options;
  splitindex::SearchSpec spec;
};

Names copies(std::size_t count) {
  return Names(count, "{}");
}

TEST_CASE_FIXTURE(SearchFixture, "the workers of two indexes have both started while neither may finish") {
  add_index("a", copies(1));
  add_index("b", copies(1));
  const Reply reply = start({"a", "b"});
  CHECK(search_pool.pending() == 2);
  run_leaf();
  CHECK(!*reply);
  run_leaf();
  CHECK(reply->value().value().match_count == 2);
  CHECK(service->search_counts() == std::map<std::string, std::uint64_t>{{"a", 1}, {"b", 1}});
}

TEST_CASE_FIXTURE(SearchFixture, "hits, ties and sums are the same in every reply order") {
  // Added in any order but this one or its first two swapped, these give 0 and not 1.
  const Names documents{R"({"n":1e100})", R"({"n":-1e100})", R"({"n":1})"};
  const Names indexes{"a", "b", "c"};
  for (std::size_t place = 0; place < indexes.size(); ++place) {
    add_index(indexes[place], {documents[place]});
  }
  spec.hit_count = 3;
  spec.sort = {{"absent"}};
  spec.aggregations = {{"n", splitindex::StatsAggregation{}, {}}};
  for (std::size_t order = 0; order < 6; ++order) {
    const Reply reply = start(indexes);
    run_leaf(order % 3);
    run_leaf(order / 3);
    run_everything();
    const SearchResult& result = reply->value().value();
    Names sources;
    for (const search::FoundHit& hit : result.hits) {
      sources.push_back(hit.document.source);
    }
    CHECK(sources == documents);
    CHECK(std::get<splitindex::Stats>(result.aggregations.at(0).value).sum == 1);
  }
}

TEST_CASE_FIXTURE(SearchFixture, "a missing index fails the search before any worker starts") {
  add_index("a", copies(1));
  CHECK(start({"a", "b"})->value().error().kind == ErrorKind::not_found);
  CHECK(search_pool.pending() == 0);
  CHECK(service->search_counts().empty());
}

TEST_CASE_FIXTURE(SearchFixture, "a search of no index finds nothing") {
  CHECK(start({})->value().value().match_count == 0);
}

TEST_CASE_FIXTURE(SearchFixture, "a failure, a dead worker or a closed connection cancels the other workers") {
  const Names keys = add_index("a", copies(1));
  add_index("b", copies(10));
  std::stop_source connection;
  options.abandoned = connection.get_token();
  const Reply reply = start({"a", "b"});
  ErrorKind expected = ErrorKind::io;
  SUBCASE("a failure") {
    REQUIRE(storage->remove(keys[0]));
    run_leaf();
    run_leaf(search_pool.pending() - 1);
  }
  SUBCASE("a dead worker") {
    REQUIRE(kill("search/a"));
    expected = ErrorKind::internal;
  }
  SUBCASE("a closed connection") {
    connection.request_stop();
    expected = ErrorKind::cancelled;
  }
  run();
  CHECK(reply->value().error().kind == expected);

  // A leaf that went on would hand its permit to the next.
  for (std::size_t left = search_pool.pending(); left > 0; --left) {
    run_leaf();
  }
  CHECK(search_pool.pending() == 0);
  CHECK(!kill("search/b"));
}

TEST_CASE_FIXTURE(SearchFixture, "a split that cannot be read is left out only if the request allows that") {
  REQUIRE(storage->remove(add_index("a", copies(3))[1]));
  const Reply strict = start({"a"});
  options.allow_partial_results = true;
  const Reply lenient = start({"a"});
  run_everything();
  CHECK(strict->value().error().kind == ErrorKind::io);
  CHECK(lenient->value().value().match_count == 2);
  CHECK(lenient->value().value().failures.size() == 1);
}

TEST_CASE_FIXTURE(SearchFixture, "a deadline that passes in the permit queue gives timed_out") {
  add_index("a", copies(4));
  const Reply first = start({"a"});
  const Reply second = start({"a"});
  options.timeout = 1s;
  const Reply late = start({"a"});
  REQUIRE(search_pool.pending() == 4);
  advance(999ms);
  CHECK(!*late);
  advance(1ms);
  CHECK(late->value().value().timed_out);
  CHECK(late->value().value().match_count == 0);
  run_everything();
  CHECK(!first->value().value().timed_out);
  CHECK(second->value().value().match_count == 4);
}

TEST_CASE_FIXTURE(SearchFixture, "a search that times out gives what was finished") {
  add_index("a", copies(1));
  add_index("b", copies(3));
  options.timeout = 1s;
  const Reply reply = start({"a", "b"});
  run_leaf();
  run_leaf();
  advance(1s);
  CHECK(reply->value().value().timed_out);
  CHECK(reply->value().value().match_count == 2);
}

TEST_CASE_FIXTURE(SearchFixture, "a search waits for a replay, and its deadline runs meanwhile") {
  add_index("a", copies(1));
  catalog.begin_replay("a");
  const Reply patient = start({"a"});
  options.timeout = 1s;
  const Reply hasty = start({"a"});
  advance(1s);
  CHECK(hasty->value().value().timed_out);
  CHECK(!*patient);
  catalog.end_replay("a");
  run_everything();
  CHECK(patient->value().value().match_count == 1);
}

TEST_CASE_FIXTURE(SearchFixture, "one wide request does not starve a narrow one") {
  add_index("narrow", copies(1));
  add_index("wide", copies(20));
  const Reply wide = start({"wide"});
  CHECK(search_pool.pending() == 3);
  const Reply narrow = start({"narrow"});
  run_leaf(3);
  CHECK(narrow->value().value().match_count == 1);
  CHECK(!*wide);
  run_everything();
  CHECK(wide->value().value().match_count == 20);
}

TEST_CASE_FIXTURE(SearchFixture, "the searches of one request hold three quarters of the permits between them") {
  add_index("a", copies(2));
  options.holding = std::make_shared<search::Permits::Holding>();
  const Reply first = start({"a"});
  const Reply second = start({"a"});
  CHECK(search_pool.pending() == 3);
  run_everything();
  CHECK(first->value().value().match_count == 2);
  CHECK(second->value().value().match_count == 2);
}

TEST_CASE_FIXTURE(SearchFixture, "splits outside a time range are not searched") {
  add_index("a", {R"({"@timestamp":"1970-01-01T00:00:01Z"})", R"({"@timestamp":"1970-01-01T00:00:02Z"})"});
  spec.query = {splitindex::DateRange{"@timestamp", splitindex::Interval<splitindex::Instant>::only({2'000'000'000})}};
  const Reply reply = start({"a"});
  CHECK(search_pool.pending() == 1);
  run_everything();
  CHECK(reply->value().value().match_count == 1);
}

TEST_CASE_FIXTURE(SearchFixture, "a search for the latest hits alone opens no split that is too old to hold one") {
  const std::string late = R"({"@timestamp":"2030-01-02"})";
  REQUIRE(storage->remove(add_index("a", {R"({"@timestamp":"2030-01-01"})", late, late})[0]));
  spec.hit_count = 1;
  spec.sort = {{"@timestamp", true}};
  const Reply counted = start({"a"});
  run_everything();
  CHECK(!counted->value());
  spec.count = false;
  const Reply uncounted = start({"a"});
  run_everything();
  CHECK(uncounted->value().value().hits.at(0).hit.id.sequence == 1);
}

TEST_CASE_FIXTURE(SearchFixture, "the latest hits of one index spare the older indexes, but not one that may tie") {
  REQUIRE(storage->remove(add_index("a", {R"({"@timestamp":"2030-01-01"})"})[0]));
  add_index("b", {R"({"@timestamp":"2030-01-02"})"});
  add_index("c", {R"({"@timestamp":"2030-01-02"})", R"({"@timestamp":"2030-01-03"})"});
  add_index("d", {R"({"@timestamp":"2030-01-02"})"});
  spec.hit_count = 1;
  spec.sort = {{"@timestamp", true}};
  spec.count = false;
  const Reply latest = start({"a", "b", "c"});
  run_everything();
  CHECK(latest->value().value().hits.at(0).target == 2);

  spec.query = {splitindex::DateRange{"@timestamp", {{}, {{*splitindex::parse_instant("2030-01-02")}}}}};
  const Reply tied = start({"a", "b", "c", "d"});
  run_everything();
  CHECK(tied->value().value().hits.at(0).target == 1);
}

TEST_CASE_FIXTURE(SearchFixture, "a search by score that times out in its survey gives nothing") {
  add_index("a", {R"({"word":"yes"})", R"({"word":"no"})"});
  spec.query = {splitindex::Phrase{"word", {"yes"}}};
  spec.hit_count = 1;
  spec.sort = {{std::string(splitindex::score_field), true}};
  options.timeout = 1s;
  const Reply reply = start({"a"});
  run_leaf();
  advance(1s);
  run_everything();
  CHECK(reply->value().value().timed_out);
  CHECK(reply->value().value().hits.empty());
}

TEST_CASE("a freed permit goes to the request that holds the fewest, then to the earliest deadline") {
  using search::Permits;
  const auto permits = std::make_shared<Permits>(4);
  std::vector<search::Permit> held;
  std::string served;
  const auto ask = [&](char name, Duration deadline, int times) {
    const auto share = std::make_shared<Permits::Share>(search::Deadline() + deadline);
    for (int time = 0; time < times; ++time) {
      permits->acquire(share, [&, name](search::Permit permit) {
        held.push_back(std::move(permit));
        served.push_back(name);
      });
    }
  };
  ask('a', 1s, 4);
  ask('b', 9s, 1);
  ask('c', 8s, 1);
  ask('d', 7s, 1);
  CHECK(served == "aaab");
  for (const int place : {0, 1, 3}) {
    std::exchange(held[place], nullptr);
  }
  CHECK(served == "aaabdca");
}

}  // namespace
}  // namespace millrace::actors
