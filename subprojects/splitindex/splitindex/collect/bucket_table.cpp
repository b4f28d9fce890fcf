#include "splitindex/collect/bucket_table.hpp"

#include <algorithm>
#include <numeric>

#include "splitindex/collect/value_bytes.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {
namespace {

void expect_room(std::size_t buckets) {
  if (buckets > max_collected_buckets) {
    throw Failure({ErrorKind::too_large, fmt::format("an aggregation would collect more than {} buckets in one split",
                                                     max_collected_buckets)});
  }
}

}  // namespace

std::uint32_t BucketKeys::number_of(const ValueView& value) {
  const std::string_view bytes = bytes_of(value, buffer_);
  if (const std::optional<std::uint32_t> ordinal = dictionary_.find(bytes)) {
    return *ordinal;
  }
  expect_room(others_.texts().size());
  return dictionary_.size() + others_.intern(bytes);
}

std::string_view BucketKeys::at(std::uint32_t key) const {
  return key < dictionary_.size() ? dictionary_.at(key) : others_.texts()[key - dictionary_.size()];
}

std::optional<std::uint32_t> BucketKeys::find(std::string_view bytes) const {
  if (const std::optional<std::uint32_t> other = others_.find(bytes)) {
    return dictionary_.size() + *other;
  }
  return dictionary_.find(bytes);
}

std::uint32_t BucketTable::add_to_bucket(std::uint32_t owner, std::uint32_t key, std::uint32_t count) {
  const auto [found, is_new] = work_.buckets.try_emplace(std::uint64_t{owner} << 32 | key, size());
  if (is_new) {
    expect_room(size());
    entries_.push_back({owner, key, size()});
    counts_.push_back(0);
  }
  counts_[found->second] += count;
  return found->second;
}

std::span<const std::uint32_t> BucketTable::spread(Labels labels, std::uint32_t size) {
  if (labels.each != nullptr) {
    return {labels.each, size};
  }
  std::uint32_t* filled = work_.filled.with_room(size);
  std::fill_n(filled, size, labels.all);
  return {filled, size};
}

Labels BucketTable::add(const Selection& items, Labels keys, std::uint32_t key_count, bool wants_buckets) {
  if (has_one_owner_) {
    counts_.resize(key_count);
    if (keys.each == nullptr) {
      counts_[keys.all] += items.size;
    } else {
      simd::tally({keys.each, items.size}, counts_.data());
    }
    return keys;
  }
  if (items.owners.each == nullptr && keys.each == nullptr) {
    return {.all = add_to_bucket(items.owners.all, keys.all, items.size)};
  }
  if (items.owners.each == nullptr && key_count <= items.size) {
    return add_by_cell({keys.each, items.size}, {items.owners.all, 0, key_count, key_count}, wants_buckets);
  }
  const std::span<const std::uint32_t> item_owners = spread(items.owners, items.size);
  const std::span<const std::uint32_t> item_keys = spread(keys, items.size);
  const auto [least_owner, greatest_owner] = simd::extremes(item_owners);
  const auto [least_key, greatest_key] = simd::extremes(item_keys);
  const std::uint32_t width = greatest_key - least_key + 1;
  const std::uint64_t cell_count = std::uint64_t{greatest_owner - least_owner + 1} * width;
  if (cell_count > std::uint64_t{2} * items.size) {
    std::uint32_t* buckets = work_.item_buckets.with_room(items.size);
    for (std::uint32_t item = 0; item < items.size; ++item) {
      buckets[item] = add_to_bucket(item_owners[item], item_keys[item], 1);
    }
    return {buckets};
  }
  const std::span cells(work_.cells.with_room(items.size), items.size);
  simd::grid_cells(item_owners, item_keys.data(), width, (least_owner * width) + least_key, cells.data());
  return add_by_cell(cells, {least_owner, least_key, width, static_cast<std::uint32_t>(cell_count)}, wants_buckets);
}

/// The items are counted in a grid of owners and keys, so that only its cells are looked up.
Labels BucketTable::add_by_cell(std::span<const std::uint32_t> cells, Grid shape, bool wants_buckets) {
  std::vector<std::uint32_t>& grid = work_.grid;
  grid.assign(shape.cell_count, 0);
  simd::tally(cells, grid.data());
  for (std::uint32_t cell = 0; cell < shape.cell_count; ++cell) {
    if (grid[cell] > 0) {
      grid[cell] =
          add_to_bucket(shape.least_owner + (cell / shape.width), shape.least_key + (cell % shape.width), grid[cell]);
    }
  }
  std::uint32_t* buckets = work_.item_buckets.with_room(cells.size());
  if (wants_buckets) {
    simd::gather(grid.data(), cells, buckets);
  }
  return {buckets};
}

void BucketTable::seal() {
  std::ranges::sort(entries_);
  work_ = {};
}

std::span<const BucketTable::Entry> BucketTable::entries_of(std::uint32_t owner) const {
  const auto found = std::ranges::equal_range(entries_, owner, {}, &Entry::owner);
  return {found.begin(), found.end()};
}

std::optional<std::uint32_t> BucketTable::find(std::uint32_t owner, std::uint32_t key) const {
  if (has_one_owner_) {
    return key < counts_.size() && counts_[key] > 0 ? std::optional(key) : std::nullopt;
  }
  const auto found = std::ranges::lower_bound(entries_, Entry{owner, key});
  const bool exists = found != entries_.end() && found->owner == owner && found->key == key;
  return exists ? std::optional(found->bucket) : std::nullopt;
}

std::uint64_t BucketTable::total_of(std::uint32_t owner) const {
  if (has_one_owner_) {
    return std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0});
  }
  std::uint64_t total = 0;
  for_each(owner, 1, [&](std::uint32_t /*key*/, std::uint32_t count) { total += count; });
  return total;
}

}  // namespace millrace::splitindex
