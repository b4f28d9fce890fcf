#include "splitindex/search/shortcut.hpp"

#include <absl/time/time.h>
#include <doctest/doctest.h>

#include "splitindex/file/page_cache.hpp"
#include "splitindex/match/compile.hpp"
#include "support/model/expectation.hpp"
#include "support/stored_splits.hpp"

namespace millrace::testing {
namespace {

using namespace splitindex;

constexpr std::size_t document_count = 70'000;

/// `n` rises with a little disorder, as times do. Each has a `level`, and most have a `host`; the first have their own.
std::vector<model::Document> orderly_documents(Dice& dice) {
  std::vector<model::Document> documents(document_count);
  for (std::size_t place = 0; model::Document& document : documents) {
    const std::size_t number = place++ + dice.below(500);
    document.fields.push_back({"n", {std::to_string(number), Number(number), "", {}}});
    const auto add_word = [&](const char* path, const std::string& word) {
      document.fields.push_back({path, {'"' + word + '"', word, word, {word}}});
    };
    add_word("level", dice.one_of({"info", "info", "warn", "error"}));
    if (!dice.one_in(5)) {
      add_word("host", fmt::format("{}{}", number < 1'000 ? "early" : "host", dice.below(300)));
    }
    for (const model::Field& field : document.fields) {
      document.json += fmt::format(R"({}"{}":{})", document.json.empty() ? '{' : ',', field.path, field.scalar.json);
    }
    document.json += '}';
  }
  return documents;
}

Query from_number(std::size_t least) {
  Interval<Number> interval = Interval<Number>::only(Number(least));
  interval.upper = std::nullopt;
  return {NumberRange{"n", interval}};
}

bool has_shortcut(const StoredSplit& stored, const SearchSpec& spec) {
  PageLoader loader(must(Split::open("split", stored.bytes, nullptr)));
  const std::stop_token stop;
  SplitReader split(loader, stop);
  return has_shortcut(spec, *compile(spec.query, split), split);
}

TEST_CASE("searches that start from the counts of entries, or cut blocks by interval, agree with a naive scan") {
  Dice dice(1);
  std::vector<model::Document> documents = orderly_documents(dice);
  const StoredIndex index{must(merge(store_documents(dice, documents, 2)))};
  const auto check = [&](Query query, std::vector<Aggregation> aggregations, bool is_short) {
    const SearchSpec spec{
        .query = std::move(query), .hit_count = 3, .sort = {}, .aggregations = std::move(aggregations)};
    CHECK(has_shortcut(index.front(), spec) == is_short);
    const model::Expectation expected(spec, documents);
    for (const Access& access :
         {Access{}, Access{.remote = true, .slices = 3}, Access{.slices = 2, .excerpts = 2}, Access{.rehearsals = 8}}) {
      expected.require_met_by(search({&index, 1}, spec, access));
    }
  };
  const Query warnings{TextEquals{"level", "warn"}};
  const Aggregation hosts{"host", TermsAggregation{.size = 1'000}, {}};
  const Aggregation levels{"level", TermsAggregation{}, {}};
  for (const std::size_t least : {0, 1'000, 9'000, 60'000}) {
    INFO("from ", least);
    const Query window = from_number(least);
    const bool is_most = least < document_count / 2;
    for (const Query& term : {warnings, Query{TextIn{"host", {"early7", "host7"}}}}) {
      check({Boolean{{window, term}, {}, {}}}, {}, is_most);
    }
    check(window, {hosts, levels, {"host", CardinalityAggregation{}, {}}}, is_most);
    check({Boolean{{window, warnings}, {}, {}}}, {hosts}, false);
    for (const double interval : {1'500, 5'000}) {
      check({Boolean{{window, warnings}, {}, {}}},
            {{"n", HistogramAggregation{interval}, {}}, {"n", HistogramAggregation{interval}, {hosts, levels}}}, false);
    }
  }
}

TEST_CASE("times are counted by interval, whether they are in order, jump between senders or lie anywhere") {
  Dice dice(1);
  std::vector<model::Document> documents(30'000);
  for (std::int64_t place = 0; model::Document& document : documents) {
    const std::int64_t lag = (place / 3'000 % 3) * 40'000;
    const std::int64_t seconds =
        1'800'000'000 + (++place > 20'000 ? dice.below(100'000) : place - lag - dice.below(30));
    const std::string text = absl::FormatTime("%FT%TZ", absl::FromUnixSeconds(seconds), absl::UTCTimeZone());
    document.fields.push_back({"at", {'"' + text + '"', Instant{seconds * 1'000'000'000}, text, {}}});
    document.json = fmt::format(R"({{"at":"{}"}})", text);
  }
  const StoredIndex index = store_documents(dice, documents, 1);
  for (const std::int64_t seconds : {600, 6'000}) {
    const DateHistogramAggregation::Fixed interval{seconds * 1'000'000'000, {}};
    SearchSpec spec;
    spec.aggregations = {{"at", DateHistogramAggregation{interval, 0, {}, {}}, {}}};
    model::Expectation(spec, documents).require_met_by(search({&index, 1}, spec, {}));
  }
}

TEST_CASE("planes are cut only for a column that is scanned often, and count against the cache") {
  Dice dice(1);
  std::vector<model::Document> documents = orderly_documents(dice);
  const StoredIndex index = store_documents(dice, documents, 1);
  const auto spec = std::make_shared<SearchSpec>();
  spec->query = {Boolean{{{TextEquals{"level", "warn"}}}, {{TextEquals{"host", "host7"}}}, {}}};
  const auto held_after = [&](int searches, std::size_t capacity) {
    const std::shared_ptr<PageCache> cache = make_page_cache(capacity);
    const auto split = must(Split::open("split", index.front().bytes, cache));
    while (searches-- > 0) {
      REQUIRE(must(LeafSearch(split, spec, {}).advance({})).empty());
    }
    return cache->usage().bytes;
  };
  const std::size_t once = held_after(1, 64 << 20);
  const std::size_t often = held_after(10, 64 << 20);
  CHECK(often > once);
  CHECK(often < 2 * once);
  CHECK(held_after(20, 64 << 20) == often);
  CHECK(held_after(20, 16 * 3'000) <= 16 * 3'000);
}

}  // namespace
}  // namespace millrace::testing
