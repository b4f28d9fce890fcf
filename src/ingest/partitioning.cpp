#include "ingest/partitioning.hpp"

#include <algorithm>
#include <numeric>

#include "splitindex/document/batch_rows.hpp"

namespace millrace::ingest {
namespace {

/// Empty if the index has no partitions.
std::vector<std::uint64_t> partitions_of(const splitindex::DocumentBatch& batch,
                                         const metastore::IndexSettings& settings) {
  if (settings.partition_fields.empty()) {
    return {};
  }
  std::vector<std::uint64_t> partitions = splitindex::hash_rows(batch, settings.partition_fields);
  for (std::uint64_t& hash : partitions) {
    hash %= std::max<std::uint64_t>(settings.max_partitions, 1);
  }
  return partitions;
}

}  // namespace

std::vector<std::uint32_t> sort_by_partition(splitindex::DocumentBatch& batch,
                                             const metastore::IndexSettings& settings) {
  const std::vector<std::uint64_t> partitions = partitions_of(batch, settings);
  if (std::ranges::is_sorted(partitions)) {
    return {};
  }
  std::vector<std::uint32_t> order(partitions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t row) { return std::pair(partitions[row], row); });
  batch = splitindex::regroup_rows(batch, {&order, 1}).front();
  return order;
}

std::vector<BatchPart> cut_by_partition(const splitindex::DocumentBatch& batch,
                                        const metastore::IndexSettings& settings) {
  const std::vector<std::uint64_t> partitions = partitions_of(batch, settings);
  if (partitions.empty() || partitions.front() == partitions.back() || !std::ranges::is_sorted(partitions)) {
    return {{partitions.empty() ? 0 : partitions.front(), batch}};
  }
  std::vector<std::vector<std::uint32_t>> groups;
  for (std::uint32_t row = 0; row < partitions.size(); ++row) {
    (row > 0 && partitions[row] == partitions[row - 1] ? groups.back() : groups.emplace_back()).push_back(row);
  }
  std::vector<BatchPart> parts;
  for (splitindex::DocumentBatch& documents : splitindex::regroup_rows(batch, groups)) {
    parts.push_back({partitions[groups[parts.size()].front()], std::move(documents)});
  }
  return parts;
}

}  // namespace millrace::ingest
