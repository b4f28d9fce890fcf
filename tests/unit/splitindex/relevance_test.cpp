#include "splitindex/query/relevance.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "support/model/description.hpp"
#include "support/model/naive_search.hpp"
#include "support/model/random_documents.hpp"
#include "support/model/random_searches.hpp"
#include "support/stored_splits.hpp"

namespace millrace::testing {
namespace {

using namespace splitindex;

using Ranking = std::vector<std::pair<std::string, double>>;

Ranking rank(const StoredIndex& index, Query query, std::size_t count, const Access& access = {}) {
  const std::vector<StoredIndex> indexes{index};
  SearchSpec spec;
  spec.aggregations = statistics_for(query);
  apply_statistics(must(search(indexes, spec, access)).outcome.aggregations, query);
  Ranking ranking;
  const SearchSpec by_score{std::move(query), false, count, {{std::string(score_field), true}}, {}};
  for (const RankedHit& ranked : must(search(indexes, by_score, access)).outcome.hits) {
    ranking.emplace_back(to_string(ranked.hit.id), std::get<Number>(*ranked.hit.sort_values.at(0)));
  }
  return ranking;
}

TEST_CASE("a word scores by BM25 as Lucene reckons it") {
  Dice dice(1);
  std::vector<model::Document> documents(4);
  documents[0].json = R"({"text":"disk full"})";
  documents[1].json = R"({"text":"disk 7 and disk 8 are slow"})";
  documents[2].json = R"({"text":"all is well"})";
  documents[3].json = R"({"other":"disk"})";
  const Ranking ranking = rank(store_documents(dice, documents, 3), {Phrase{"text", {"disk"}}}, 10);

  const auto bm25 = [](double frequency, double length) {
    return 2.2 * std::log(1 + 1.5 / 2.5) * frequency / (frequency + 1.2 * (0.25 + 0.75 * length / 4));
  };
  REQUIRE(ranking.size() == 2);
  CHECK(ranking[0].first == to_string(documents[0].id));
  CHECK(ranking[0].second == doctest::Approx(bm25(1, 2)));
  CHECK(ranking[1].second == doctest::Approx(bm25(2, 7)));
}

TEST_CASE("clauses add up, filters add nothing, and a tie breaker weighs all but the best") {
  Dice dice(1);
  std::vector<model::Document> documents(1);
  documents[0].json = R"({"a":1,"b":2})";
  const StoredIndex index = store_documents(dice, documents, 1);
  Boolean clauses{{{Exists{"a"}, 2}}, {}, {{Exists{"b"}, 4}, {Exists{"c"}, 8}}, 0, {{Exists{"a"}, 16}}};
  CHECK(rank(index, {clauses, 10}, 1).at(0).second == 60);
  clauses.tie_breaker = 0.5;
  CHECK(rank(index, {clauses}, 1).at(0).second == 5);
}

TEST_CASE("the best hits are the start of the whole ranking, and no merge changes it") {
  std::size_t varied = 0;
  for_each_seed(25, [&](Dice& dice) {
    std::vector<model::Document> documents =
        model::random_documents(dice, dice.one_in(12) ? 17'000 : 1 + dice.below(1'500));
    const StoredIndex splits = store_documents(dice, documents, 5);
    const StoredIndex merged{must(merge(splits))};
    for (int turn = 0; turn < 25; ++turn) {
      const Query query = model::random_query(dice, documents);
      INFO(model::describe(query));
      Ranking whole = rank(splits, query, documents.size());
      REQUIRE(whole.size() == model::matching(query, documents).size());
      varied += !whole.empty() && whole.front().second > whole.back().second ? 1 : 0;
      whole.resize(std::min<std::size_t>(whole.size(), 5));
      REQUIRE((rank(merged, query, 5, {dice.one_in(2), dice.one_of({1U, 2U})}) == whole));
    }
  });
  CHECK(varied > 0);
}

}  // namespace
}  // namespace millrace::testing
