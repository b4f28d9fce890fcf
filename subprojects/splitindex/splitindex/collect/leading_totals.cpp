#include "splitindex/collect/leading_totals.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace millrace::splitindex {
namespace {

/// For how many keys it is cheaper to look each up in every part than to merge the parts.
std::size_t most_look_ups(Parts parts) {
  constexpr std::size_t merges_per_look_up = 4;
  std::size_t bucket_count = 0;
  for (const Part& part : parts) {
    bucket_count += part.as<BucketsPartial>().table.size_of(part.owner);
  }
  return parts.empty() ? 0 : bucket_count / parts.size() / merges_per_look_up;
}

/// The exact totals of the keys that reach a count in some part; or nothing, if there are over `most` of them.
std::optional<std::vector<KeyTotal>> totals_reaching(std::uint64_t count, Parts parts, std::size_t most) {
  absl::flat_hash_set<std::string_view, TextHash, std::equal_to<>> keys;
  for (const Part& part : parts) {
    const auto& partial = part.as<BucketsPartial>();
    partial.table.for_each(part.owner, count, [&](std::uint32_t key, std::uint32_t /*count*/) {
      if (keys.size() <= most) {
        keys.insert(partial.keys.at(key));
      }
    });
  }
  if (keys.size() > most) {
    return std::nullopt;
  }
  std::vector<KeyTotal> totals;
  totals.reserve(keys.size());
  for (const std::string_view key : keys) {
    totals.push_back({key, count_in(buckets_with(key, parts))});
  }
  return totals;
}

}  // namespace

/// A key that reaches the count in all has at least an equal share of it in some part.
std::vector<KeyTotal> totals_of_at_least(std::uint64_t count, Parts parts) {
  const std::uint64_t share = parts.empty() ? 0 : (count + parts.size() - 1) / parts.size();
  std::optional<std::vector<KeyTotal>> found = totals_reaching(share, parts, most_look_ups(parts));
  std::vector<KeyTotal> totals = found ? std::move(*found) : totals_of(parts);
  std::erase_if(totals, [count](const KeyTotal& total) { return total.count < count; });
  return totals;
}

/// The leaders of the largest part give a count that `size` keys are known to reach.
std::vector<KeyTotal> leading_totals(Parts parts, std::size_t size) {
  if (most_look_ups(parts) <= size || size == 0) {
    return totals_of(parts);
  }

  const Part& largest = *std::ranges::max_element(
      parts, {}, [](const Part& part) { return part.as<BucketsPartial>().table.size_of(part.owner); });
  const auto& partial = largest.as<BucketsPartial>();
  Threshold local(size);
  partial.table.for_each(largest.owner, 1, [&](std::uint32_t /*key*/, std::uint32_t count) { local.add(count); });
  Threshold known(size);
  std::size_t look_ups = 0;
  partial.table.for_each(largest.owner, local.value(), [&](std::uint32_t key, std::uint32_t /*count*/) {
    if (++look_ups <= 2 * size) {
      known.add(count_in(buckets_with(partial.keys.at(key), parts)));
    }
  });
  return totals_of_at_least(known.value(), parts);
}

}  // namespace millrace::splitindex
