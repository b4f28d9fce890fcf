#include <doctest/doctest.h>

#include <array>

#include "support/model/expectation.hpp"
#include "support/model/random_documents.hpp"
#include "support/model/random_json.hpp"
#include "support/model/random_searches.hpp"
#include "support/stored_splits.hpp"

namespace millrace::testing {
namespace {

using splitindex::BatchBuilder;

void require_all_come_back(Dice& dice, std::vector<model::Document> documents) {
  splitindex::SearchSpec everything;
  everything.hit_count = documents.size();
  std::array index = {store_documents(dice, documents, 5)};
  const model::Expectation expected(everything, documents);
  for (int merges = 0; merges < 3; ++merges) {
    CAPTURE(merges);
    expected.require_met_by(search(index, everything, {.remote = dice.one_in(2)}));
    index = {merge_some(dice, index.front())};
  }
}

std::string nested_arrays(std::size_t depth) {
  return "{\"a\":" + std::string(depth - 1, '[') + "1" + std::string(depth - 1, ']') + "}";
}

TEST_CASE("any JSON object comes back as it was sent") {
  for_each_seed(100, [](Dice& dice) {
    std::vector<model::Document> documents(1 + dice.below(dice.one_in(20) ? 20'000 : 100));
    for (model::Document& document : documents) {
      document.json = model::random_json_object(dice);
    }
    require_all_come_back(dice, std::move(documents));
  });
}

TEST_CASE("every document of a split of many blocks comes back as it was sent") {
  for_each_seed(4, [](Dice& dice) { require_all_come_back(dice, model::random_documents(dice, 21'000)); });
}

TEST_CASE("a document may nest as deep as the limit, and no deeper") {
  Dice dice(1);
  model::Document deepest;
  deepest.json = nested_arrays(splitindex::max_document_depth);
  require_all_come_back(dice, {deepest});

  BatchBuilder builder;
  CHECK_FALSE(add_padded(builder, nested_arrays(splitindex::max_document_depth + 1)).has_value());
  CHECK_FALSE(add_padded(builder, nested_arrays(100'000)).has_value());
}

TEST_CASE("text that is not one JSON object is refused") {
  const auto whole_texts = {"",          " ",           "[]",          "1",         "\"a\"",      "null",
                            "{",         "}",           "{}{}",        "{} x",      "{},",        "{,}",
                            "{a:1}",     "{1:1}",       "{\"a\"}",     "{\"a\" 1}", "{\"a\":1,}", "{\"a\":1 \"b\":2}",
                            "{\"a\":1]", "{\"\\x\":1}", "{\"\xFF\":1}"};
  const auto values = {"",
                       "01",
                       "-",
                       "-01",
                       "+1",
                       "1.",
                       ".5",
                       "1e",
                       "1e+",
                       "1.5.5",
                       "1x",
                       "0x10",
                       "NaN",
                       "Infinity",
                       "tru",
                       "truex",
                       "True",
                       "nul",
                       "nulll",
                       "falsy",
                       "'a'",
                       "[1,]",
                       "[,1]",
                       "[1 2]",
                       "[1}",
                       "[nope]",
                       "\"a",
                       "\"\\q\"",
                       "\"\\u12\"",
                       "\"\\u12g4\"",
                       "\"\n\"",
                       "\"\xC3\"",
                       "\"\xC0\x80\"",
                       "\"\xED\xA0\x80\""};
  std::vector<std::string> texts(whole_texts.begin(), whole_texts.end());
  for (const char* value : values) {
    texts.push_back(fmt::format(R"({{"a":{}}})", value));
    texts.push_back(fmt::format(R"({{"a":[{{"b":{},"c":1}}]}})", value));
  }
  for (const std::string& text : texts) {
    CAPTURE(text);
    BatchBuilder builder;
    const Result<> added = add_padded(builder, text);
    CHECK((!added && added.error().kind == ErrorKind::invalid_argument && !added.error().message.empty()));
    CHECK(builder.document_count() == 0);
  }
}

TEST_CASE("a refused document leaves no trace in its batch") {
  for_each_seed(40, [](Dice& dice) {
    std::vector<model::Document> documents = model::random_documents(dice, 40);
    const std::vector<model::Document> strangers = model::random_documents(dice, 10);
    BatchBuilder builder;
    for (model::Document& document : documents) {
      const std::string& whole = dice.pick(dice.one_in(2) ? strangers : documents).json;
      const std::string broken = dice.one_in(2) ? whole.substr(0, dice.below(whole.size()))
                                                : whole.substr(0, whole.size() - 1) + R"(,"last":tru})";
      REQUIRE_FALSE_MESSAGE(add_padded(builder, broken, dice.one_in(2) ? "refused" : "").has_value(), broken);
      document.id = {1, builder.document_count()};
      must(add_padded(builder, document.json, document.own_id));
    }
    const std::array batches = {splitindex::NumberedBatch{std::move(builder).finish(), {1, 0}}};
    const std::array index = {StoredIndex{store_batches(batches)}};
    for (int turn = 0; turn < 20; ++turn) {
      const auto spec = model::random_search(dice, dice.one_in(2) ? strangers : documents);
      model::Expectation(spec, documents).require_met_by(search(index, spec, {}));
    }
  });
}

}  // namespace
}  // namespace millrace::testing
