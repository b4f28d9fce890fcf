#include <doctest/doctest.h>

#include <array>
#include <ranges>

#include "splitindex/file/column_reader.hpp"
#include "splitindex/file/split_contents.hpp"
#include "support/model/expectation.hpp"
#include "support/model/random_scalars.hpp"
#include "support/model/random_searches.hpp"
#include "support/stored_splits.hpp"

namespace millrace::testing {
namespace {

using splitindex::TextLayout;

std::vector<model::Document> messages_of(Dice& dice, const model::ScalarMaker& make, std::size_t count) {
  std::vector<model::Document> documents(count);
  for (model::Document& document : documents) {
    document.fields.push_back({"message", make(dice)});
    document.json = fmt::format(R"({{"message":{}}})", document.fields.front().scalar.json);
  }
  return documents;
}

TextLayout layout_of(const StoredSplit& stored) {
  const auto split = must(splitindex::Split::open("stored", stored.bytes, nullptr));
  return split->contents().head(split->contents().columns_at("message").front()).layout;
}

TEST_CASE("searches of prose agree with a naive scan, whichever blocks a merge copies, joins or thins out") {
  for_each_seed(4, [](Dice& dice) {
    std::vector<model::Document> documents = messages_of(dice, model::random_stories(dice), 22'000);
    StoredIndex splits;
    for (std::size_t first = 0; const std::size_t count : {9'000, 3, 700, 8'297, 4'000}) {
      const splitindex::DocumentId first_id{1, first};
      splitindex::BatchBuilder builder;
      for (model::Document& document : std::span(documents).subspan(first, count)) {
        document.id = {1, first++};
        must(add_padded(builder, document.json));
      }
      splits.push_back(store_batches(std::array{splitindex::NumberedBatch{std::move(builder).finish(), first_id}}));
    }
    const splitindex::Query left_out{splitindex::Ids{{to_string(documents.back().id)}}};
    const std::vector<StoredIndex> merged{{must(merge(splits, left_out))}};
    documents.pop_back();
    REQUIRE(layout_of(splits.front()) == TextLayout::prose);
    REQUIRE(layout_of(merged[0][0]) == TextLayout::prose);
    for (int turn = 0; turn < 80; ++turn) {
      const splitindex::SearchSpec spec = model::random_search(dice, documents);
      const Access access{.remote = dice.one_in(2), .slices = dice.one_of({1U, 2U})};
      model::Expectation(spec, documents).require_met_by(search(merged, spec, access));
    }
  });
}

TEST_CASE("log lines are stored as templates, and so is prose once a merge finds that it repeats") {
  Dice dice(1);
  std::vector<model::Document> lines = messages_of(dice, model::random_log_lines(dice), 5'000);
  CHECK(layout_of(store_documents(dice, lines, 1).front()) == TextLayout::templates);

  std::vector<model::Document> stories = messages_of(dice, model::random_stories(dice), 5'000);
  const StoredSplit once = store_documents(dice, stories, 1).front();
  CHECK(layout_of(must(merge(std::array{once}))) == TextLayout::prose);
  CHECK(layout_of(must(merge(std::array{once, once, once, once}))) == TextLayout::templates);
}

TEST_CASE("prose scores as the same text does in a sorted dictionary") {
  Dice dice(2);
  std::vector<model::Document> stories = messages_of(dice, model::random_stories(dice), 5'000);
  const StoredSplit prose = store_documents(dice, stories, 1).front();
  const StoredSplit repeated = must(merge(std::array{prose, prose, prose, prose}));
  REQUIRE(layout_of(prose) != layout_of(repeated));
  for (int turn = 0; turn < 100; ++turn) {
    std::vector<std::string> words = dice.pick(stories).fields.front().scalar.words;
    words.resize(std::min<std::size_t>(words.size(), 1 + dice.below(3)));
    splitindex::Phrase phrase{"message", words};
    phrase.average_length = 12;
    splitindex::SearchSpec spec;
    spec.query = {phrase};
    spec.sort = {{std::string(splitindex::score_field), true}};
    const auto scores = [&](const StoredSplit& split, std::size_t copies) {
      spec.hit_count = 20 * copies;
      const Answer answer = must(search(std::array{StoredIndex{split}}, spec, {}));
      return answer.outcome.hits | std::views::stride(copies) |
             std::views::transform([](const auto& ranked) { return ranked.hit.sort_values; }) |
             std::ranges::to<std::vector>();
    };
    REQUIRE((scores(prose, 1) == scores(repeated, 4)));
  }
}

TEST_CASE("a merge keeps no word of prose that it leaves out") {
  Dice dice(1);
  std::vector<model::Document> documents = messages_of(dice, model::random_stories(dice), 5'000);
  documents.back().json = R"({"message":"the zqsecretqz is out"})";
  const splitindex::Query secret{splitindex::Phrase{"message", {"zqsecretqz"}}};
  const auto knows_secret = [](const StoredSplit& stored) {
    splitindex::PageLoader loader(must(splitindex::Split::open("stored", stored.bytes, nullptr)));
    splitindex::ColumnReader column(loader, loader.contents().head(loader.contents().columns_at("message").front()));
    return column.vocabulary().common().bytes().contains("zqsecretqz") ||
           column.vocabulary().rare().find("zqsecretqz ").has_value();
  };
  const StoredIndex splits = store_documents(dice, documents, 1);
  CHECK(knows_secret(splits.front()));
  CHECK_FALSE(knows_secret(must(merge(splits, secret))));
}

}  // namespace
}  // namespace millrace::testing
