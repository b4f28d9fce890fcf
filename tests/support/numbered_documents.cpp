#include "support/numbered_documents.hpp"

#include <array>
#include <numeric>
#include <stdexcept>

#include "splitindex/document/batch_builder.hpp"
#include "splitindex/search/reduce.hpp"

namespace millrace::testing {

splitindex::DocumentBatch batch_of(std::span<const std::string> documents) {
  splitindex::BatchBuilder builder;
  for (const std::string& document : documents) {
    const std::string padded = document + std::string(splitindex::json_padding, ' ');
    if (const Result<> added = builder.add(std::string_view(padded).substr(0, document.size())); !added) {
      throw std::invalid_argument(added.error().message);
    }
  }
  return std::move(builder).finish();
}

splitindex::DocumentBatch numbered_batch(std::uint64_t first, std::uint64_t count) {
  std::vector<std::string> documents;
  for (std::uint64_t number = first; number < first + count; ++number) {
    documents.push_back(fmt::format(R"({{"n":{}}})", number));
  }
  return batch_of(documents);
}

std::vector<std::uint64_t> numbers_in(const std::shared_ptr<const splitindex::Split>& split,
                                      const splitindex::Query& query) {
  const auto spec = std::make_shared<splitindex::SearchSpec>();
  spec->query = query;
  spec->hit_count = split->document_count();
  spec->sort = {{"n"}};
  splitindex::LeafSearch leaf(split, spec, {});
  leaf.advance({}).value();
  std::array<std::vector<splitindex::LeafResult>, 1> leaves;
  leaves.front().push_back(leaf.take_result());
  const splitindex::SearchOutcome outcome = splitindex::reduce(*spec, leaves).value();
  std::vector<std::uint64_t> numbers;
  numbers.reserve(outcome.hits.size());
  for (const splitindex::RankedHit& ranked : outcome.hits) {
    numbers.push_back(static_cast<std::uint64_t>(std::get<splitindex::Number>(ranked.hit.sort_values.at(0).value())));
  }
  return numbers;
}

std::vector<std::uint64_t> first_numbers(std::uint64_t count) {
  std::vector<std::uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace millrace::testing
