#include <doctest/doctest.h>

#include <array>

#include "support/model/description.hpp"
#include "support/model/expectation.hpp"
#include "support/model/random_documents.hpp"
#include "support/model/random_searches.hpp"
#include "support/stored_splits.hpp"

namespace millrace::testing {
namespace {

/// The indexes as first written, after one round of merges, and after a second.
std::array<std::vector<StoredIndex>, 3> store_and_merge(Dice& dice, std::span<model::Document> documents) {
  std::array<std::vector<StoredIndex>, 3> stages;
  for (std::size_t index = 0; !documents.empty(); ++index) {
    const auto share = documents.first(dice.one_in(4) ? 1 + dice.below(documents.size()) : documents.size());
    documents = documents.subspan(share.size());
    for (model::Document& document : share) {
      document.index = index;
    }
    stages[0].push_back(store_documents(dice, share, 6));
    stages[1].push_back(merge_some(dice, stages[0].back()));
    stages[2].push_back({must(merge(stages[1].back()))});
  }
  return stages;
}

/// Gives how many of the searches matched some of the documents but not all.
std::size_t compare_searches(Dice& dice, std::size_t document_count, std::size_t search_count) {
  std::vector<model::Document> documents = model::random_documents(dice, document_count);
  const auto stages = store_and_merge(dice, documents);
  const auto cache = splitindex::make_page_cache(dice.one_of({1 << 10, 64 << 20}));
  std::size_t selective = 0;
  for (std::size_t turn = 0; turn < search_count; ++turn) {
    const splitindex::SearchSpec spec = model::random_search(dice, documents);
    const model::Expectation expected(spec, documents);
    selective += expected.match_count() > 0 && expected.match_count() < document_count ? 1 : 0;
    for (std::size_t merges = 0; merges < stages.size(); ++merges) {
      const std::size_t rehearsals = (turn + merges) % 16 == 0 ? 12 : 0;
      const Access access{dice.one_in(2), dice.one_of({1U, 1U, 2U, 5U}), cache, dice.one_of({0U, 0U, 1U, 3U}),
                          rehearsals};
      INFO(document_count, " documents, ", merges, " merges, ", access.slices, " slices, ", access.excerpts,
           " excerpts, remote: ", access.remote);
      expected.require_met_by(search(stages.at(merges), spec, access));
    }
  }
  return selective;
}

TEST_CASE("search of small splits agrees with a naive scan, before and after merges") {
  std::size_t selective = 0;
  for_each_seed(120, [&](Dice& dice) {
    selective += compare_searches(dice, 1 + dice.below(dice.one_of({10, 200, 200, 2'000})), 40);
  });
  CHECK(selective > 0);
}

TEST_CASE("search of splits of many blocks agrees with a naive scan, before and after merges") {
  std::size_t selective = 0;
  for_each_seed(
      6, [&](Dice& dice) { selective += compare_searches(dice, dice.one_of({8'192, 16'385, 21'000, 27'000}), 60); });
  CHECK(selective > 0);
}

TEST_CASE("a merge that leaves documents out answers as if they had never been sent") {
  std::size_t dropped = 0;
  for_each_seed(40, [&](Dice& dice) {
    std::vector<model::Document> documents =
        model::random_documents(dice, dice.one_in(20) ? 20'000 : 1 + dice.below(400));
    const StoredIndex splits = store_documents(dice, documents, 4);
    const splitindex::Query left_out = model::random_query(dice, documents);
    const std::vector<StoredIndex> merged{{must(merge(splits, left_out))}};
    std::vector<model::Document> kept;
    for (const model::Document* document : model::matching({splitindex::Boolean{{}, {left_out}, {}}}, documents)) {
      kept.push_back(*document);
    }
    dropped += documents.size() - kept.size();
    INFO("left out: ", model::describe(left_out));
    REQUIRE(merged[0][0].summary.document_count == kept.size());
    for (int turn = 0; turn < 20; ++turn) {
      const splitindex::SearchSpec spec = model::random_search(dice, documents);
      model::Expectation(spec, kept).require_met_by(search(merged, spec, {}));
    }
  });
  CHECK(dropped > 0);
}

TEST_CASE("a merge keeps no text of a document that it leaves out") {
  Dice dice(1);
  std::vector<model::Document> documents(2);
  documents[0].json = R"({"note":"kept"})";
  documents[1].json = R"({"note":"secret","private":1})";
  const StoredIndex splits = store_documents(dice, documents, 1);
  REQUIRE(splits.front().bytes->contains("secret"));
  const StoredSplit merged = must(merge(splits, {splitindex::TextEquals{"note", "secret"}}));
  CHECK(!merged.bytes->contains("secret"));
  CHECK(!merged.bytes->contains("private"));
}

TEST_CASE("pruning drops splits, but never one with a match") {
  std::size_t dropped = 0;
  for_each_seed(60, [&](Dice& dice) {
    std::vector<model::Document> documents = model::random_documents(dice, 60);
    const auto stored = std::span(documents).subspan(dice.below(50), 1 + dice.below(10));
    const StoredSplit split = store_documents(dice, stored, 1).front();
    for (int turn = 0; turn < 300; ++turn) {
      const splitindex::Query query = model::random_query(dice, documents);
      if (!splitindex::may_match(query, split.summary.time_bounds)) {
        REQUIRE_MESSAGE(model::matching(query, stored).empty(), model::describe(query));
        dropped += std::holds_alternative<splitindex::DateRange>(query.node) ? 1 : 0;
      }
    }
  });
  CHECK(dropped > 0);
}

}  // namespace
}  // namespace millrace::testing
