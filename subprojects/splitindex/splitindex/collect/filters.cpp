#include "splitindex/collect/bucket_collector.hpp"
#include "splitindex/collect/value_bytes.hpp"
#include "splitindex/match/compile.hpp"

namespace millrace::splitindex {
namespace {

class FiltersCollector final : public BucketCollector {
 public:
  FiltersCollector(const FiltersAggregation& kind, const CollectorSetup& setup)
      : BucketCollector(setup, kind.queries.size() == 1),
        loader_(setup.split.loader()),
        only_counts_(setup.aggregation.children.empty()) {
    for (const Query& query : kind.queries) {
      keys().number_of(Number(matchers_.size()));
      matchers_.push_back(compile(query, setup.split));
    }
  }

  void collect(const Selection& selection) override {
    const RowSet selected = rows_of(selection);
    for (std::uint32_t key = 0; key < matchers_.size(); ++key) {
      RowSet rows = selected;
      if (!matchers_[key] || !loader_.carry_on([&] { matchers_[key]->filter(selection.block, rows); })) {
        continue;
      }
      if (only_counts_ && selection.owners.each == nullptr) {
        Selection counted = selection;
        counted.size = rows.count();
        add(counted, {.all = key});
      } else {
        add(selector_.within(selection, rows), {.all = key});
      }
    }
  }

 private:
  PageLoader& loader_;
  bool only_counts_;  ///< If so, nothing asks which rows they are.
  Matchers matchers_;
  Selector selector_;
};

}  // namespace

CollectorPointer make_collector(const FiltersAggregation& kind, const CollectorSetup& setup) {
  return std::make_unique<FiltersCollector>(kind, setup);
}

Buckets reduce(const FiltersAggregation& kind, const Reduction& reduction) {
  reduction.budget.spend(kind.queries.size());
  Buckets result;
  std::string buffer;
  for (std::size_t place = 0; place < kind.queries.size(); ++place) {
    const Number key = place;
    result.buckets.push_back(reduce_bucket(reduction, buckets_with(bytes_of(key, buffer), reduction.parts), key));
  }
  return result;
}

}  // namespace millrace::splitindex
