#include "search/time_cutoff.hpp"

#include <algorithm>

namespace millrace::search {

TimeCutoff::TimeCutoff(const splitindex::SearchSpec& spec, Mark& mark) : hit_count_(spec.hit_count), mark_(mark) {
  if (!spec.count && spec.aggregations.empty() && hit_count_ > 0 && !spec.sort.empty() && !spec.sort[0].missing_first) {
    key_ = &spec.sort.front();
  }
}

std::int64_t TimeCutoff::rank_of(splitindex::Instant time) const {
  return key_->descending ? ~time.nanoseconds : time.nanoseconds;
}

std::int64_t TimeCutoff::best_rank(std::span<const splitindex::TimeBounds> bounds) const {
  const auto found =
      key_ == nullptr ? bounds.end() : std::ranges::find(bounds, key_->field, &splitindex::TimeBounds::field);
  if (found == bounds.end()) {
    return std::numeric_limits<std::int64_t>::min();
  }
  return rank_of(key_->descending ? found->max : found->min);
}

std::int64_t TimeCutoff::best_rank(const metastore::IndexSnapshot& snapshot) const {
  if (key_ == nullptr) {
    return std::numeric_limits<std::int64_t>::min();
  }
  std::int64_t best = std::numeric_limits<std::int64_t>::max();
  const auto consider = [&](const auto& split) { best = std::min(best, best_rank(split.time_bounds)); };
  std::ranges::for_each(*snapshot.splits, consider);
  std::ranges::for_each(snapshot.runs, consider);
  return best;
}

void TimeCutoff::learn_from(const splitindex::LeafResult& leaf) {
  if (key_ == nullptr || leaf.hits.size() < hit_count_) {
    return;
  }
  const std::optional<splitindex::Value>& last = leaf.hits.back().sort_values[0];
  const auto* time = last ? std::get_if<splitindex::Instant>(&*last) : nullptr;
  if (time == nullptr) {
    return;
  }
  const std::int64_t worst = rank_of(*time);
  for (std::int64_t known = mark_.rank; worst < known && !mark_.rank.compare_exchange_weak(known, worst);) {
  }
}

}  // namespace millrace::search
