#include <doctest/doctest.h>

#include "indexing/split_factory.hpp"
#include "support/numbered_documents.hpp"
#include "support/seeded_randomness.hpp"
#include "support/test_storage.hpp"

namespace millrace::testing {
namespace {

using namespace splitindex;

struct Tagging : TestStorage {
  indexing::Run seal(const std::vector<std::string>& documents) const {
    const ingest::SourceBatch batch{{batch_of(documents)}, {}, DocumentId(), Time()};
    return factory.seal({&batch, 1}).value();
  }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[dice.below(choices.size())];
  }

  std::vector<std::string> random_documents() {
    std::vector<std::string> documents(1 + dice.below(3));
    for (std::string& document : documents) {
      const auto value =
          pick<std::string>({R"("a")", R"("a")", R"("b")", R"("abc")", R"("A b")", R"("7")", "7", "-3", "7.0", "7.5",
                             "true", "null", R"(["a",8])", R"({"inner":"a"})", R"("2024-01-01")"});
      document = fmt::format(R"({{"n":0,"{}":{}}})", pick<std::string>({"tag", "tag", "tag.keyword", "other"}), value);
    }
    return documents;
  }

  Query random_query(int depth) {  // NOLINT(misc-no-recursion)
    const auto field = pick<std::string>({"tag", "tag", "tag.keyword", "tag.inner", "other"});
    const auto text = pick<std::string>({"a", "b", "A b", "7", "2024-01-01"});
    if (depth > 0 && dice.below(2) == 0) {
      Boolean boolean{{}, {}, {}, static_cast<std::uint32_t>(dice.below(2))};
      for (int clause = 0; clause < 3; ++clause) {
        pick<std::vector<Query>*>({&boolean.must, &boolean.filter, &boolean.must_not, &boolean.should})
            ->push_back(random_query(depth - 1));
      }
      return {boolean};
    }
    return pick<Query>({{TextEquals{field, text}},
                        {Phrase{field, words_of(text)}},
                        {Phrase{field, {"b", "a"}, 2}},
                        {Phrase{field, {"ab"}, 0, true}},
                        {TextIn{field, {text, "abc"}}},
                        {NumberIn{field, {7, 8}}},
                        {TextRange{field, {Bound<std::string>{text}, {}}}},
                        {TextPattern{field, TextPattern::Syntax::wildcard, "*"}},
                        {NumberRange{field, Interval<Number>::only(pick<Number>({7, 7.5, -3, 8})), dice.below(2) == 0}},
                        {DateRange{field, {}}},
                        {BooleanEquals{field, true}},
                        {Exists{field}}});
  }

  SeededRandomness dice;
  indexing::SplitFactory factory{{"logs", "first"},        "a", "node", {.tag_fields = {"tag"}}, *storage, dice,
                                 make_page_cache(1 << 20), {},  {}};
};

TEST_CASE_FIXTURE(Tagging, "tags never rule out a split that has a match, before or after a merge") {
  int ruled_out = 0;
  for (int round = 0; round < 300; ++round) {
    const std::array runs{seal(random_documents()), seal(random_documents())};
    for (const indexing::Run& run : {runs[0], factory.join(runs).value()}) {
      for (int question = 0; question < 20; ++question) {
        const Query query = random_query(2);
        if (!metastore::tags_may_match(query, run.parts.at(0).metadata.tags)) {
          ++ruled_out;
          REQUIRE(numbers_in(run.parts[0].split, query).empty());
        }
      }
    }
  }
  CHECK(ruled_out > 1'000);
}

TEST_CASE_FIXTURE(Tagging, "a field with too many values has no tags") {
  std::vector<std::string> documents;
  while (documents.size() < metastore::max_tags) {
    documents.push_back(fmt::format(R"({{"tag":{}}})", documents.size()));
  }
  const std::array runs{seal(documents), seal({R"({"tag":"one more"})"})};
  CHECK(runs[0].parts.at(0).metadata.tags.at("tag").size() == metastore::max_tags);
  CHECK(factory.join(runs)->parts.at(0).metadata.tags.empty());
  documents.emplace_back(R"({"tag":"one more"})");
  CHECK(seal(documents).parts.at(0).metadata.tags.empty());
}

TEST_CASE_FIXTURE(Tagging, "each document goes once to the split of its partition") {
  factory.settings.partition_fields = {"tag"};
  std::vector<std::string> documents;
  while (documents.size() < 30) {
    documents.push_back(fmt::format(R"({{"n":{},"tag":"t{}"}})", documents.size(), documents.size() % 3));
  }
  const indexing::Run run = factory.join(std::array{seal(documents), seal({R"({"n":30,"tag":"t0"})"})}).value();
  REQUIRE(run.parts.size() == 3);
  std::vector<std::uint64_t> all;
  for (const indexing::RunPart& part : run.parts) {
    for (const std::uint64_t number : numbers_in(part.split)) {
      CHECK(part.metadata.tags.at("tag") == std::vector{fmt::format("t{}", number % 3)});
      all.push_back(number);
    }
  }
  std::ranges::sort(all);
  CHECK(all == first_numbers(31));
}

}  // namespace
}  // namespace millrace::testing
