#include "indexing/merge_policy.hpp"

#include <algorithm>
#include <map>

namespace millrace::indexing {
namespace {

using metastore::SplitMetadata;
using Row = std::vector<const SplitMetadata*>;

constexpr std::size_t max_inputs = 32;
constexpr double busy_growth = 5;
constexpr double quiet_growth = 1.3;

/// Below this, what a search spends on each split is much of what it spends in all.
constexpr double small_weight = 0.02;

/// A footer is held in memory whole, and grows without end where ids are used as keys.
constexpr std::uint64_t large_footer_bytes = config::mebibyte;
constexpr std::uint64_t large_footer_weight = 32;

double weight_of(const SplitMetadata& split, const config::IndexingConfig& config) {
  const std::uint64_t footer = split.footer.size < large_footer_bytes ? 0 : split.footer.size * large_footer_weight;
  return std::max(static_cast<double>(split.document_count) / static_cast<double>(config.split_documents),
                  static_cast<double>(std::max(split.size(), footer)) / static_cast<double>(config.split_bytes));
}

bool may_be_merged(const SplitMetadata& split, const MergeScope& scope) {
  return scope.index.settings.merge && split.is_published() && weight_of(split, scope.config) < full_weight &&
         !scope.index.awaits_purge(split) && !scope.set_aside.contains(split.id);
}

/// Retention drops whole splits, so no merge may span more than a quarter of its period.
Duration within_retention(Duration span, const MergeScope& scope) {
  const std::optional<Duration>& period = scope.index.settings.retention.period;
  return period ? std::clamp(*period / 4, Duration(1), std::max(span, Duration(1))) : span;
}

bool has_planner(const SplitMetadata& split, const MergeScope& scope) {
  const metastore::Source* source = scope.index.find_source(split.provenance.source_id);
  return source != nullptr && source->enabled && scope.is_present(split.provenance.node_id) &&
         split.provenance.first_arrival > scope.now - within_retention(scope.config.maturation_period, scope);
}

std::vector<SplitMetadata> pick(const Row& row, const MergeScope& scope, Traffic traffic) {
  std::vector<double> weights;
  for (const SplitMetadata* split : row) {
    weights.push_back(weight_of(*split, scope.config));
  }
  const Neighbours picked = pick_neighbours(weights, traffic == Traffic::busy ? busy_growth : quiet_growth);
  std::vector<SplitMetadata> parents;
  for (const SplitMetadata* split : std::span(row).subspan(picked.first, picked.count)) {
    parents.push_back(*split);
  }
  return parents;
}

}  // namespace

Neighbours pick_neighbours(std::span<const double> weights, double growth) {
  Neighbours best;
  for (std::size_t first = 0; first < weights.size(); ++first) {
    double total = 0;
    double largest = 0;
    for (std::size_t count = 1; count <= std::min(max_inputs, weights.size() - first); ++count) {
      total += weights[first + count - 1];
      largest = std::max(largest, weights[first + count - 1]);
      const bool worthwhile = total >= growth * largest || total >= full_weight;
      if (count > std::max<std::size_t>(best.count, 1) && total <= 1 && worthwhile) {
        best = {first, count};
      }
    }
  }
  return best;
}

Arrivals last_arrivals(const metastore::IndexMetadata& index, std::string_view source_id) {
  Arrivals arrivals;
  for (const SplitMetadata& split : index.splits) {
    if (split.is_published() && split.provenance.source_id == source_id) {
      Time& last = arrivals.try_emplace(split.provenance.node_id, Time::min()).first->second;
      last = std::max(last, split.provenance.last_arrival);
    }
  }
  return arrivals;
}

std::vector<SplitMetadata> plan_merge(const MergeScope& scope, std::string_view source_id, std::string_view node_id,
                                      Traffic traffic) {
  const Arrivals arrivals = last_arrivals(scope.index, source_id);
  const auto owner_of = [&](const SplitMetadata& split) {
    const std::string& maker = split.provenance.node_id;
    const bool has_stopped = arrivals.at(maker) <= scope.now - bequest_delay(scope.config);
    return has_stopped && weight_of(split, scope.config) < small_weight ? scope.heir_of(maker) : maker;
  };
  std::map<std::uint64_t, Row> rows_by_partition;
  for (const SplitMetadata& split : scope.index.splits) {
    if (split.provenance.source_id == source_id && may_be_merged(split, scope) && has_planner(split, scope) &&
        owner_of(split) == node_id) {
      rows_by_partition[split.provenance.partition].push_back(&split);
    }
  }
  for (const auto& [partition, row] : rows_by_partition) {
    if (std::vector<SplitMetadata> parents = pick(row, scope, traffic); !parents.empty()) {
      return parents;
    }
  }
  return {};
}

std::vector<SplitMetadata> plan_compaction(const MergeScope& scope) {
  const Duration window = within_retention(std::chrono::days(1), scope);
  std::map<std::pair<std::uint64_t, std::int64_t>, Row> rows_by_partition_and_window;
  for (const SplitMetadata& split : scope.index.splits) {
    if (may_be_merged(split, scope) && !has_planner(split, scope)) {
      const std::int64_t window_number = split.newest_time.time_since_epoch() / window;
      rows_by_partition_and_window[{split.provenance.partition, window_number}].push_back(&split);
    }
  }
  // Splits mature one after another for as long as their sources write, so a window settles some time after that.
  const Time settled = scope.now - 2 * within_retention(scope.config.maturation_period, scope);
  const auto is_recent = [&](const SplitMetadata* split) { return split->provenance.last_arrival > settled; };
  for (auto& [key, row] : rows_by_partition_and_window) {
    std::ranges::sort(row, {}, &SplitMetadata::newest_time);
    const Traffic traffic = std::ranges::any_of(row, is_recent) ? Traffic::busy : Traffic::quiet;
    if (std::vector<SplitMetadata> parents = pick(row, scope, traffic); !parents.empty()) {
      return parents;
    }
  }
  return {};
}

}  // namespace millrace::indexing
