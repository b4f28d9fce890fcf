#include "splitindex/query/relevance.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/overloaded.hpp"

namespace millrace::splitindex {
namespace {

/// The field of a leaf that scores by BM25, and the terms whose rarity counts.
struct Terms {
  std::string field;
  std::vector<Query> queries;
};

std::optional<Terms> terms_of(const Query& leaf) {
  using Found = std::optional<Terms>;
  return std::visit(Overloaded{
                        [](const Phrase& phrase) -> Found {
                          Terms terms{phrase.field, {}};
                          for (const std::string& word : phrase.words) {
                            const bool is_prefix = phrase.last_is_prefix && &word == &phrase.words.back();
                            terms.queries.push_back({Phrase{phrase.field, {word}, 0, is_prefix}});
                          }
                          return terms;
                        },
                        [](const TextEquals& equals) -> Found { return Terms{equals.field, {{equals}}}; },
                        [](const BooleanEquals& equals) -> Found { return Terms{equals.field, {{equals}}}; },
                        [](const auto& /*other*/) -> Found { return std::nullopt; },
                    },
                    leaf.node);
}

/// Calls `visit` with each leaf that scores by BM25, and its terms.
template <class AnyQuery, class Visit>
void for_each_weighed(AnyQuery& query, const Visit& visit) {
  if (auto* boolean = std::get_if<Boolean>(&query.node)) {
    for (auto* clauses : {&boolean->must, &boolean->should}) {
      for (AnyQuery& clause : *clauses) {
        for_each_weighed(clause, visit);
      }
    }
  } else if (std::optional<Terms> terms = terms_of(query)) {
    visit(query, std::move(*terms));
  }
}

}  // namespace

std::vector<Aggregation> statistics_for(const Query& query) {
  std::vector<Aggregation> aggregations;
  for_each_weighed(query, [&](const Query& /*leaf*/, Terms terms) {
    terms.queries.push_back({Exists{terms.field}});
    aggregations.push_back({{}, FiltersAggregation{std::move(terms.queries)}, {}});
    aggregations.push_back({terms.field == every_field ? "" : terms.field, WordCountAggregation{}, {}});
  });
  return aggregations;
}

void apply_statistics(std::span<const AggregationResult> statistics, Query& query) {
  auto next = statistics.begin();
  for_each_weighed(query, [&](Query& leaf, const Terms& terms) {
    const std::span<const Bucket> buckets = std::get<Buckets>(next++->value).buckets;
    const auto words = static_cast<double>(std::get<Count>(next++->value).value);
    const auto documents = static_cast<double>(buckets.back().document_count);
    double rarity = 0;
    for (const Bucket& term : buckets.first(buckets.size() - 1)) {
      const auto having = static_cast<double>(term.document_count);
      rarity += std::log(1 + ((documents - having + 0.5) / (having + 0.5)));
    }
    leaf.boost *= static_cast<float>(rarity);
    if (auto* phrase = std::get_if<Phrase>(&leaf.node); phrase != nullptr && terms.field != every_field) {
      phrase->average_length = static_cast<float>(words / std::max(documents, 1.0));
    }
  });
}

}  // namespace millrace::splitindex
