#include <algorithm>
#include <limits>

#include "splitindex/collect/bucket_collector.hpp"
#include "splitindex/collect/leading_totals.hpp"
#include "splitindex/collect/patterns.hpp"
#include "splitindex/collect/value_bytes.hpp"
#include "splitindex/text/address.hpp"

namespace millrace::splitindex {
namespace {

class TermsCollector final : public FieldBucketCollector {
 public:
  explicit TermsCollector(const CollectorSetup& setup)
      : FieldBucketCollector(setup, setup.split.columns_of(setup.aggregation.field)) {
    if (const auto found = std::ranges::find_if(columns_, &ColumnReader::has_whole_strings); found != columns_.end()) {
      by_ordinal_ = *found;
      keys().start_with((*found)->dictionary().load_all());
    }
  }

 private:
  static constexpr std::uint32_t unknown = std::numeric_limits<std::uint32_t>::max();

  [[nodiscard]] bool has_few_runs(const Picked& values) const override {
    const auto [first, end] = ordinals_of(values.entry);
    return &values.column == by_ordinal_ && end - first > 1 && end - first <= most_runs;
  }

  std::optional<Run> run_around(const Picked& /*values*/, std::uint32_t ordinal) override {
    return Run{ordinal, ordinal, ordinal};
  }

  Labels keys_of(const Picked& values) override {
    ColumnReader& column = values.column;
    if (column.has_keys() && values.entry.least == values.entry.greatest) {
      return {.all = keys().number_of(column.value_of(values.entry.least))};
    }
    if (&column == by_ordinal_) {
      return {picker_.codes(values).data()};
    }
    std::uint32_t* out = keys_.with_room(values.size());
    const Block& block = column.block(values.entry);
    if (column.has_keys() && block.greatest_offset < std::uint64_t{4} * values.size()) {
      by_offset_.assign(block.greatest_offset + 1, unknown);
      std::ranges::transform(picker_.codes(values), out, [&](std::uint32_t offset) {
        std::uint32_t& key = by_offset_[std::min<std::uint64_t>(offset, block.greatest_offset)];
        return key != unknown ? key : key = number_of(column, block.key_of(offset));
      });
    } else if (column.has_keys()) {
      std::ranges::transform(picker_.keys(values), out, [&](Key key) { return number_of(column, key); });
    } else {
      for (std::uint32_t item = 0; item < values.size(); ++item) {
        out[item] = keys().number_of(column.text(values.entry, values.index_at(item)));
      }
    }
    return {out};
  }

  std::optional<std::uint32_t> key_of(const Value& value) override { return keys().number_of(view_of(value)); }

  std::uint32_t number_of(ColumnReader& column, Key key) {
    if (const auto known = numbers_.find(std::pair(&column, key)); known != numbers_.end()) {
      return known->second;
    }
    return numbers_[std::pair(&column, key)] = keys().number_of(column.value_of(key));
  }

  const ColumnReader* by_ordinal_ = nullptr;  ///< The column whose dictionary the keys start with.
  absl::flat_hash_map<std::pair<ColumnReader*, Key>, std::uint32_t> numbers_;
  std::vector<std::uint32_t> by_offset_;
  Scratch<std::uint32_t> keys_;
};

}  // namespace

CollectorPointer make_collector(const TermsAggregation& kind, const CollectorSetup& setup) {
  return kind.by_pattern ? make_pattern_collector(setup) : std::make_unique<TermsCollector>(setup);
}

Buckets reduce(const TermsAggregation& kind, const Reduction& reduction) {
  using enum TermsAggregation::OrderBy;
  const Parts parts = reduction.parts;
  std::vector<KeyTotal> totals = shows_leaders(kind) ? leading_totals(parts, kind.size) : totals_of(parts);
  Buckets result;
  for (const Part& part : parts) {
    const auto& partial = part.as<BucketsPartial>();
    result.other_document_count += partial.table.total_of(part.owner) + partial.omitted_count;
  }
  std::vector<std::pair<double, const KeyTotal*>> ranked;
  for (const KeyTotal& total : totals) {
    if (kind.includes && !kind.includes(to_value(value_of_bytes(total.key)))) {
      result.other_document_count -= total.count;
    } else if (total.count >= kind.min_document_count) {
      const std::vector<Part> buckets = kind.order_by == child ? buckets_with(total.key, parts) : std::vector<Part>();
      ranked.emplace_back(standing_of(kind, reduction, total.count, buckets), &total);
    }
  }
  const std::size_t shown = std::min(kind.size, ranked.size());
  reduction.budget.spend(shown);
  std::ranges::partial_sort(ranked, ranked.begin() + shown, [&](const auto& left, const auto& right) {
    if (left.first != right.first) {
      return left.first < right.first;
    }
    const ValueView left_key = value_of_bytes(left.second->key);
    const ValueView right_key = value_of_bytes(right.second->key);
    const bool by_address = reduction.aggregation.by_address;
    return kind.order_by == key && kind.descending ? precedes(right_key, left_key, by_address)
                                                   : precedes(left_key, right_key, by_address);
  });
  for (const auto& [standing, total] : std::span(ranked).first(shown)) {
    result.buckets.push_back(
        reduce_bucket(reduction, buckets_with(total->key, parts), to_value(value_of_bytes(total->key))));
    result.other_document_count -= total->count;
  }
  return result;
}

}  // namespace millrace::splitindex
