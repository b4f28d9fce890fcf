#include "splitindex/collect/bucket_collector.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace millrace::splitindex {
namespace {

/// Finding the keys of so many rows, one by one, costs about as much as a pass over a block's planes.
constexpr std::uint32_t rows_like_a_pass = 32;

}  // namespace

BucketCollector::BucketCollector(const CollectorSetup& setup, bool has_one_key)
    : partial_(std::make_shared<BucketsPartial>(setup.has_one_owner)),
      children_(
          make_collectors(setup.aggregation.children, setup.query, setup.split, setup.has_one_owner && has_one_key)) {}

void BucketCollector::add(Selection items, Labels keys) {
  if (items.size == 0) {
    return;
  }
  items.owners = partial_->table.add(items, keys, partial_->keys.size(), !children_.empty());
  items.owner_count = partial_->table.size();
  for (const CollectorPointer& child : children_) {
    child->collect(items);
  }
}

std::shared_ptr<const Partial> BucketCollector::finish() {
  partial_->table.seal();
  for (const CollectorPointer& child : children_) {
    partial_->children.push_back(child->finish());
  }
  return std::move(partial_);
}

void FieldBucketCollector::collect(const Selection& selection) {
  std::uint32_t columns_with_values = 0;
  bool may_repeat = false;
  for (const ColumnReader* column : columns_) {
    if (const BlockEntry* entry = column->head().find(selection.block)) {
      may_repeat = may_repeat || ++columns_with_values > 1 || entry->has_several_per_row();
    }
  }
  if (may_repeat) {
    collect_without_repeats(selection);
  } else {
    picker_.for_each(columns_, selection, [&](const Picked& values) { add_values(values); });
  }
  if (missing_) {
    const bool stands_apart = view_of(*missing_) == ValueView(no_value);
    if (const auto key = stands_apart ? std::optional(keys().number_of(no_value)) : key_of(*missing_)) {
      add(selector_.within(selection, picker_.rows_lacking(columns_, selection)), {.all = *key});
    }
  }
}

/// No row has two of the values.
void FieldBucketCollector::add_values(const Picked& values) {
  const Selection& items = values.items;
  if (items.set == nullptr || items.owners.each != nullptr || items.size < rows_like_a_pass || !has_few_runs(values)) {
    add(items, keys_of(values));
  } else if (const Selection rest = add_runs(values); rest.size > 0) {
    add(rest, keys_of(picker_.pick(values.column, values.entry, rest)));
  }
}

/// Tells rows apart while they are still packed: each pass takes those in the run of the first that is left. Gives the
/// rest, once passes no longer pay.
Selection FieldBucketCollector::add_runs(const Picked& values) {
  const Selection& items = values.items;
  const auto select = [&](const RowSet& rows, std::uint32_t size, bool needs_list) {
    Selection selection = needs_list ? selector_.of(items.block, values.entry.value_count, rows)
                                     : Selection{.block = items.block, .size = size, .owners = {}};
    selection.owners = items.owners;
    return selection;
  };
  RowSet rest = *items.set;
  std::uint32_t left = items.size;
  std::array<std::uint64_t, max_block_rows / 64> in_run{};
  RowSet share;
  for (std::size_t pass = 0; pass < most_runs && left >= rows_like_a_pass; ++pass) {
    const std::optional<Run> run = run_around(values, values.column.block(values.entry).codes[rest.front()]);
    if (!run) {
      break;
    }
    simd::match_range(values.column.codes_to_scan(values.entry), run->least, run->greatest, in_run.data());
    const std::uint32_t size = rest.give(in_run, share);
    add(select(share, size, has_children()), {.all = run->key});
    left -= size;
  }
  return select(rest, left, left > 0);
}

void FieldBucketCollector::collect_without_repeats(const Selection& selection) {
  std::vector<std::array<std::uint32_t, 3>> triples;
  picker_.for_each(columns_, selection, [&](const Picked& values) {
    const Labels value_keys = keys_of(values);
    for (std::uint32_t item = 0; item < values.size(); ++item) {
      triples.push_back({values.items.row_at(item), values.items.owners[item], value_keys[item]});
    }
  });
  std::ranges::sort(triples);
  triples.erase(std::unique(triples.begin(), triples.end()), triples.end());
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> owners;
  std::vector<std::uint32_t> item_keys;
  for (const auto& [row, owner, key] : triples) {
    rows.push_back(row);
    owners.push_back(owner);
    item_keys.push_back(key);
  }
  add({selection.block, static_cast<std::uint32_t>(rows.size()), rows.data(), {owners.data()}, selection.owner_count},
      {item_keys.data()});
}

std::vector<KeyTotal> totals_of(Parts parts) {
  std::vector<KeyTotal> totals;
  absl::flat_hash_map<std::string_view, std::uint32_t, TextHash, std::equal_to<>> places;
  for (const Part& part : parts) {
    const auto& partial = part.as<BucketsPartial>();
    partial.table.for_each(part.owner, 1, [&](std::uint32_t key, std::uint32_t count) {
      const std::string_view bytes = partial.keys.at(key);
      const std::size_t place = parts.size() == 1 ? totals.size() : places.emplace(bytes, totals.size()).first->second;
      if (place == totals.size()) {
        totals.push_back({bytes});
      }
      totals[place].count += count;
    });
  }
  return totals;
}

std::vector<Part> buckets_with(std::string_view key, Parts parts) {
  std::vector<Part> buckets;
  for (Part part : parts) {
    const auto& partial = part.as<BucketsPartial>();
    const std::optional<std::uint32_t> number = partial.keys.find(key);
    if (const std::optional<std::uint32_t> bucket = number ? partial.table.find(part.owner, *number) : std::nullopt) {
      part.owner = *bucket;
      buckets.push_back(part);
    }
  }
  return buckets;
}

std::uint64_t count_in(Parts buckets) {
  std::uint64_t count = 0;
  for (const Part& bucket : buckets) {
    count += bucket.as<BucketsPartial>().table.count_of(bucket.owner);
  }
  return count;
}

AggregationResult reduce_child(const Reduction& reduction, std::size_t child, Parts buckets) {
  std::vector<Part> parts(buckets.begin(), buckets.end());
  for (Part& part : parts) {
    part.partial = part.as<BucketsPartial>().children[child].get();
  }
  return reduce({reduction.aggregation.children[child], parts, reduction.budget});
}

Bucket reduce_bucket(const Reduction& reduction, Parts buckets, Value key) {
  Bucket bucket{std::move(key), count_in(buckets), {}};
  for (std::size_t child = 0; child < reduction.aggregation.children.size(); ++child) {
    bucket.children.push_back(reduce_child(reduction, child, buckets));
  }
  return bucket;
}

double standing_of(const TermsAggregation& ranking, const Reduction& reduction, std::uint64_t count, Parts buckets) {
  double value = ranking.order_by == TermsAggregation::OrderBy::count ? static_cast<double>(count) : 0;
  if (ranking.order_by == TermsAggregation::OrderBy::child) {
    BucketBudget budget = reduction.budget;  // These buckets are not shown.
    value = ranking.measure(reduce_child({reduction.aggregation, reduction.parts, budget}, ranking.child, buckets));
  }
  if (std::isnan(value)) {
    return std::numeric_limits<double>::infinity();
  }
  return ranking.descending ? -value : value;
}

}  // namespace millrace::splitindex
