#include "splitindex/collect/excerpt.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "splitindex/collect/bucket_collector.hpp"
#include "splitindex/collect/leading_totals.hpp"

namespace millrace::splitindex {
namespace {

using Share = Condensation::Share;

template <class Kind>
concept MakesNoBuckets = requires(const Kind& kind) { portage_of(kind); };

std::optional<Portage> find_portage(const Aggregation& aggregation) {
  return std::visit(
      []<class Kind>(const Kind& kind) -> std::optional<Portage> {
        if constexpr (MakesNoBuckets<Kind>) {
          return portage_of(kind);
        }
        return std::nullopt;
      },
      aggregation.kind);
}

/// Gathers buckets, and the parts that each has for the children.
class BucketExcerpt {
 public:
  explicit BucketExcerpt(const Aggregation& aggregation) : aggregation_(aggregation) {}

  std::uint32_t bucket_for(std::uint32_t owner, std::string_view key) {
    const std::uint32_t number = keys_.intern(key);
    const auto [found, is_new] = buckets_.try_emplace(std::uint64_t{owner} << 32 | number, excerpt_.counts.size());
    if (is_new) {
      excerpt_.owners.push_back(owner);
      excerpt_.key_numbers.push_back(number);
      excerpt_.counts.push_back(0);
    }
    return found->second;
  }

  /// The owner of `source` is one of its buckets.
  void add(std::uint32_t bucket, const Part& source) {
    excerpt_.counts[bucket] += source.as<BucketsPartial>().table.count_of(source.owner);
    if (!aggregation_.children.empty()) {
      sources_.push_back({bucket, source});
    }
  }

  Excerpt finish(RowTable& rows) {
    excerpt_.keys.assign(keys_.texts().begin(), keys_.texts().end());
    for (std::size_t child = 0; child < aggregation_.children.size(); ++child) {
      std::vector<Share> shares = sources_;
      for (Share& share : shares) {
        share.part.partial = share.part.as<BucketsPartial>().children[child].get();
      }
      const auto bucket_count = static_cast<std::uint32_t>(excerpt_.counts.size());
      excerpt_.children.push_back(condense({aggregation_.children[child], shares, bucket_count, rows}));
    }
    return std::move(excerpt_);
  }

 private:
  const Aggregation& aggregation_;
  Interner keys_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> buckets_;
  std::vector<Share> sources_;
  Excerpt excerpt_;
};

}  // namespace

Excerpt condense(const Condensation& condensation) {
  const Aggregation& aggregation = condensation.aggregation;
  if (const std::optional<Portage> portage = find_portage(aggregation)) {
    return portage->condense(condensation);
  }
  if (const auto* tuple = std::get_if<TupleAggregation>(&aggregation.kind)) {
    return condense(
        {nest_sources(*tuple, aggregation.children), condensation.shares, condensation.owner_count, condensation.rows});
  }
  BucketExcerpt buckets(aggregation);
  for (const Share& share : condensation.shares) {
    const auto& partial = share.part.as<BucketsPartial>();
    partial.table.for_each(share.part.owner, 1, [&](std::uint32_t key, std::uint32_t /*count*/) {
      Part source = share.part;
      source.owner = *partial.table.find(share.part.owner, key);
      buckets.add(buckets.bucket_for(share.owner, partial.keys.at(key)), source);
    });
  }
  return buckets.finish(condensation.rows);
}

Excerpt condense_leaders(const Aggregation& terms, Parts parts, const TermsDemand& demand, RowTable& rows) {
  std::vector<KeyTotal> leaders = leading_totals(parts, demand.leader_count + 1);
  std::uint32_t bound = 0;
  if (leaders.size() > demand.leader_count) {
    std::ranges::nth_element(leaders, leaders.begin() + demand.leader_count, std::greater(), &KeyTotal::count);
    bound = leaders[demand.leader_count].count;
    leaders.resize(demand.leader_count);
  }
  if (demand.least_count <= bound) {
    leaders = totals_of_at_least(demand.least_count, parts);
    bound = demand.least_count - 1;
  }
  absl::flat_hash_set<std::string_view, TextHash, std::equal_to<>> keys(demand.keys.begin(), demand.keys.end());
  for (const KeyTotal& leader : leaders) {
    keys.insert(leader.key);
  }
  BucketExcerpt buckets(terms);
  for (const std::string_view key : keys) {
    const std::uint32_t bucket = buckets.bucket_for(0, key);
    for (const Part& source : buckets_with(key, parts)) {
      buckets.add(bucket, source);
    }
  }
  Excerpt excerpt = buckets.finish(rows);
  excerpt.omitted_bound = bound;
  for (const Part& part : parts) {
    excerpt.omitted_count += part.as<BucketsPartial>().table.total_of(part.owner);
  }
  excerpt.omitted_count -= std::accumulate(excerpt.counts.begin(), excerpt.counts.end(), std::uint64_t{0});
  return excerpt;
}

std::shared_ptr<const Partial> restore(const Aggregation& aggregation, Excerpt excerpt) {
  if (const std::optional<Portage> portage = find_portage(aggregation)) {
    return portage->restore(std::move(excerpt));
  }
  if (const auto* tuple = std::get_if<TupleAggregation>(&aggregation.kind)) {
    return restore(nest_sources(*tuple, aggregation.children), std::move(excerpt));
  }
  auto partial = std::make_shared<BucketsPartial>(false);
  for (const std::string_view key : excerpt.keys) {
    partial->keys.number_of(key);
  }
  for (std::size_t bucket = 0; bucket < excerpt.counts.size(); ++bucket) {
    partial->table.add_to_bucket(excerpt.owners.at(bucket), excerpt.key_numbers.at(bucket), excerpt.counts[bucket]);
  }
  partial->table.seal();
  partial->omitted_count = excerpt.omitted_count;
  for (std::size_t child = 0; child < aggregation.children.size(); ++child) {
    partial->children.push_back(restore(aggregation.children[child], std::move(excerpt.children.at(child))));
  }
  return partial;
}

}  // namespace millrace::splitindex
