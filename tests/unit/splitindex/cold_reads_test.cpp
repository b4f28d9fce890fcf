// How much a search asks of storage when nothing is cached.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "support/stored_splits.hpp"

namespace millrace::testing {
namespace {

using namespace splitindex;

class UncachedFile final : public SplitFile {
 public:
  explicit UncachedFile(bool is_near) : is_near_(is_near) {}

  Result<bool> try_read(ByteRange /*range*/, char* /*into*/) const override { return false; }
  [[nodiscard]] bool is_near() const override { return is_near_; }

 private:
  bool is_near_;
};

struct Cost {
  std::uint64_t rounds = 0;
  std::uint64_t bytes = 0;
};

StoredSplit store_lines(const std::vector<std::string>& lines) {
  BatchBuilder builder;
  for (const std::string& line : lines) {
    must(add_padded(builder, line));
  }
  return store_batches(std::array{NumberedBatch{std::move(builder).finish(), {1, 0}}});
}

std::shared_ptr<const Split> open_cold(const StoredSplit& stored, bool is_near) {
  return must(Split::open("cold", stored.bytes->substr(stored.summary.footer.offset),
                          std::make_shared<UncachedFile>(is_near), make_page_cache(64 << 20)));
}

Cost run(SplitTask& task, const StoredSplit& stored) {
  Cost cost;
  for (auto wanted = must(task.advance({})); !wanted.empty(); wanted = must(task.advance({}))) {
    REQUIRE(++cost.rounds < 16);
    for (const ByteRange range : wanted) {
      cost.bytes += range.size;
      task.supply(range, stored.bytes->substr(range.offset, range.size));
    }
  }
  return cost;
}

std::string random_letters(Dice& dice, std::size_t count) {
  std::string letters(count, ' ');
  std::ranges::generate(letters, [&] { return static_cast<char>('a' + dice.below(26)); });
  return letters;
}

TEST_CASE("a fetch guesses at a document's columns only where a wait costs more than the reads") {
  Dice dice(1);
  std::vector<std::string> lines{R"({"alone":1})"};
  while (lines.size() < 4'000) {
    lines.push_back(fmt::format(R"({{"field{}":"{}"}})", lines.size() % 50, random_letters(dice, 100)));
  }
  const StoredSplit stored = store_lines(lines);
  const auto fetch = [&](bool is_near) {
    DocumentFetch task(open_cold(stored, is_near), {0});
    const Cost cost = run(task, stored);
    CHECK(task.take_documents().at(0).source == lines[0]);
    return cost;
  };
  CHECK(fetch(false).rounds == 1);
  CHECK(fetch(true).bytes < stored.bytes->size() / 10);
}

TEST_CASE("a distinct count reads only the pages of a large dictionary that its matches use") {
  constexpr std::size_t distinct = 24'000;
  constexpr std::size_t repeats = 16;  // With fewer, the column would keep templates.
  Dice dice(1);
  std::vector<std::string> names(distinct);
  std::ranges::generate(names, [&] { return random_letters(dice, 100); });
  std::vector<std::string> lines;
  while (lines.size() < repeats * distinct) {
    lines.push_back(fmt::format(R"({{"n":{},"name":"{}"}})", lines.size(), names[lines.size() / repeats]));
  }
  const StoredSplit stored = store_lines(lines);
  const auto count_below = [&](std::size_t end) {
    const auto spec = std::make_shared<SearchSpec>();
    spec->query = {NumberRange{"n", {std::nullopt, Bound<Number>{Number(end), false}}}};
    spec->aggregations = {{"name", CardinalityAggregation{}, {}}};
    LeafSearch task(open_cold(stored, false), spec, {});
    const Cost cost = run(task, stored);
    const std::array leaves{std::vector{task.take_result()}};
    CHECK(std::get<Count>(must(reduce(*spec, leaves)).aggregations.at(0).value).value == end / repeats);
    return cost;
  };
  CHECK(count_below(2 * repeats).bytes < stored.bytes->size() / 10);
  CHECK(count_below(2'000 * repeats).rounds <= 2);
}

}  // namespace
}  // namespace millrace::testing
