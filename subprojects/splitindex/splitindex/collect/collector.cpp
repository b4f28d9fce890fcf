#include "splitindex/collect/collector.hpp"

#include "splitindex/failure.hpp"

namespace millrace::splitindex {

void BucketBudget::spend(std::size_t buckets) {
  spent_ += buckets;
  if (spent_ > limit_) {
    throw Failure({ErrorKind::too_large, fmt::format("the answer would have more than {} buckets", limit_)});
  }
}

std::vector<CollectorPointer> make_collectors(std::span<const Aggregation> aggregations, const Query& query,
                                              SplitReader& split, bool has_one_owner) {
  std::vector<CollectorPointer> collectors;
  for (const Aggregation& aggregation : aggregations) {
    const CollectorSetup setup{aggregation, query, split, has_one_owner};
    split.loader().carry_on([&] {
      collectors.push_back(std::visit([&](const auto& kind) { return make_collector(kind, setup); }, aggregation.kind));
    });
  }
  return collectors;
}

AggregationResult reduce(const Reduction& reduction) {
  return std::visit([&](const auto& kind) { return AggregationResult{reduce(kind, reduction)}; },
                    reduction.aggregation.kind);
}

ColumnReader* counted_column(const Aggregation& aggregation, SplitReader& split) {
  const auto* terms = std::get_if<TermsAggregation>(&aggregation.kind);
  const bool only_counts =
      terms != nullptr ? !terms->by_pattern : std::holds_alternative<CardinalityAggregation>(aggregation.kind);
  if (!only_counts || !aggregation.children.empty() || aggregation.missing) {
    return nullptr;
  }
  const Columns columns = split.columns_of(aggregation.field);
  return columns.size() == 1 && columns[0]->has_whole_strings() && columns[0]->has_counts() ? columns[0] : nullptr;
}

void add_columns_read(std::span<const Aggregation> aggregations, SplitReader& split, Columns& columns) {
  for (const Aggregation& aggregation : aggregations) {
    std::ranges::copy(split.columns_of(aggregation.field), std::back_inserter(columns));
    if (const auto* tuple = std::get_if<TupleAggregation>(&aggregation.kind)) {
      add_columns_read(tuple->sources, split, columns);
    }
    add_columns_read(aggregation.children, split, columns);
  }
}

}  // namespace millrace::splitindex
