#include "splitindex/rank/hit_ranker.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "splitindex/text/address.hpp"

namespace millrace::splitindex {

std::weak_ordering compare(std::span<const SortKey> keys, SortValues left, SortValues right) {
  for (std::size_t place = 0; place < keys.size(); ++place) {
    if (left[place] != right[place] && !keys[place].is_only_shown) {
      const SortKey& key = keys[place];
      const bool is_first = left[place] && right[place] ? precedes(view_of(*left[place]), view_of(*right[place]),
                                                                   key.by_address) != key.descending
                                                        : !left[place] == key.missing_first;
      return is_first ? std::weak_ordering::less : std::weak_ordering::greater;
    }
  }
  return std::weak_ordering::equivalent;
}

std::vector<RankedHit> first_hits(std::vector<LeafHits> leaves, std::span<const SortKey> keys, std::size_t count) {
  const auto comes_later = [&](const LeafHits& left, const LeafHits& right) {
    const std::weak_ordering order = compare(keys, left.hits.front().sort_values, right.hits.front().sort_values);
    return std::is_neq(order)
               ? std::is_gt(order)
               : std::tie(left.index, left.hits.front().id) > std::tie(right.index, right.hits.front().id);
  };
  std::erase_if(leaves, [](const LeafHits& leaf) { return leaf.hits.empty(); });
  const std::size_t total =
      std::ranges::fold_left(leaves, 0UZ, [](auto sum, auto leaf) { return sum + leaf.hits.size(); });
  std::vector<RankedHit> first;
  first.reserve(std::min(count, total));
  std::ranges::make_heap(leaves, comes_later);
  while (first.size() < count && !leaves.empty()) {
    std::ranges::pop_heap(leaves, comes_later);
    LeafHits& leader = leaves.back();
    first.push_back({leader.index, leader.leaf, leader.hits.front()});
    leader.hits = leader.hits.subspan(1);
    if (leader.hits.empty()) {
      leaves.pop_back();
    } else {
      std::ranges::push_heap(leaves, comes_later);
    }
  }
  return first;
}

HitRanker::HitRanker(std::span<const SortKey> keys, std::size_t count, const HitPosition* after, const Query& query,
                     SplitReader& split)
    : keys_(keys), count_(count), after_(after), layout_(split.layout()) {
  for (const SortKey& key : keys) {
    fields_.push_back(key.field == score_field ? make_score_field(key, query, split)
                      : key.field == id_field  ? make_id_field(key, split)
                                               : make_sort_field(key, split));
  }
  rank_decides_ = fields_.empty() || (fields_.size() == 1 && fields_.front()->is_exact());
  if (after != nullptr && !fields_.empty()) {
    start_ = fields_.front()->place_of(after->sort_values.at(0));
  }
}

RankRange HitRanker::ranks_in(std::uint32_t block) const {
  return fields_.empty() ? RankRange{} : fields_.front()->ranks_in(block);
}

std::pair<Rank, DocumentId> HitRanker::promise_of(std::uint32_t block) const {
  return {ranks_in(block).best, layout_.ids_in(block).first};
}

bool HitRanker::can_improve(const Shortlist& list, std::pair<Rank, DocumentId> promise) const {
  return !list.last || (rank_decides_ ? promise < *list.last : promise.first <= list.last->first);
}

bool HitRanker::is_passed(std::uint32_t block) const {
  if (after_ == nullptr) {
    return false;
  }
  const Rank worst = ranks_in(block).worst;
  if (worst != start_.rank || !rank_decides_ || !start_.is_tie) {
    return worst < start_.rank;
  }
  return !after_->first_tied_id || layout_.ids_in(block).second < *after_->first_tied_id;
}

bool HitRanker::is_after_start(Rank rank, std::uint32_t block, Row row) {
  if (rank != start_.rank || !start_.is_tie) {
    return rank >= start_.rank;
  }
  if (!rank_decides_) {
    if (const auto order = compare(keys_, values_of(block, row), after_->sort_values); std::is_neq(order)) {
      return std::is_gt(order);
    }
  }
  return after_->first_tied_id && layout_.id_of(layout_.block_starts[block] + row) >= *after_->first_tied_id;
}

void HitRanker::drop_hopeless(const Shortlist& list, std::uint32_t block, RowSet& rows) {
  if (list.last && list.last->first < greatest_key && !fields_.empty()) {
    fields_.front()->drop_worse_than(list.last->first, block, rows);
  }
}

void HitRanker::find_candidates(const Selection& selection, Rank cutoff) {
  Rank* ranks = ranks_.with_room(selection.size);
  if (fields_.empty()) {
    std::fill_n(ranks, selection.size, 0);
  } else {
    fields_.front()->rank(selection, ranks);
  }

  // The cutoff tightens whenever twice the wanted number of contenders has come. Rows are mostly in the order of time,
  // so they are taken from the better end.
  const auto tighten = [&] {
    std::ranges::nth_element(candidates_, candidates_.begin() + count_ - 1);
    cutoff = candidates_[count_ - 1].rank;
    const auto tied_end = std::partition(candidates_.begin() + count_, candidates_.end(),
                                         [&](const Candidate& each) { return !rank_decides_ && each.rank == cutoff; });
    candidates_.erase(tied_end, candidates_.end());
  };
  candidates_.clear();
  const bool is_backwards = selection.size > 0 && ranks[selection.size - 1] < ranks[0];
  for (std::size_t step = 0, room = 2 * count_; step < selection.size; ++step) {
    const std::size_t item = is_backwards ? selection.size - 1 - step : step;
    const auto row = static_cast<Row>(selection.row_at(item));
    if (ranks[item] > cutoff || (after_ != nullptr && !is_after_start(ranks[item], selection.block, row))) {
      continue;
    }
    candidates_.push_back({ranks[item], layout_.id_of(layout_.block_starts[selection.block] + row), row});
    if (candidates_.size() >= room) {
      tighten();
      room = 2 * candidates_.size();
    }
  }
  if (candidates_.size() > count_) {
    tighten();
  }
}

void HitRanker::offer(const Selection& selection, Shortlist& list) {
  find_candidates(selection, list.last ? list.last->first : greatest_key);
  const std::uint32_t first_row = layout_.block_starts[selection.block];
  std::size_t known = list.entries.size();
  for (const auto& [rank, id, row] : candidates_) {
    if (can_improve(list, {rank, id})) {
      auto values = rank_decides_ ? std::vector<std::optional<Value>>() : values_of(selection.block, row);
      list.entries.push_back({rank, {first_row + row, id, std::move(values)}});
    }
  }
  known = trim(list) ? 0 : known;

  // Values that the order does not need are read only for the entries that have stayed.
  for (Shortlist::Entry& entry : std::span(list.entries).subspan(known)) {
    if (entry.hit.sort_values.empty() && entry.hit.row - first_row < layout_.rows_in(selection.block)) {
      entry.hit.sort_values = values_of(selection.block, static_cast<Row>(entry.hit.row - first_row));
    }
  }
}

std::vector<Hit> HitRanker::finish(Shortlist list) const {
  std::ranges::sort(list.entries, [this](const auto& left, const auto& right) { return comes_first(left, right); });
  return list.entries | std::views::take(count_) | std::views::transform(&Shortlist::Entry::hit) |
         std::views::as_rvalue | std::ranges::to<std::vector>();
}

std::vector<std::optional<Value>> HitRanker::values_of(std::uint32_t block, Row row) {
  std::vector<std::optional<Value>> values;
  values.reserve(fields_.size());
  for (const auto& field : fields_) {
    values.push_back(field->value_of(block, row));
  }
  return values;
}

inline bool HitRanker::comes_first(const Shortlist::Entry& left, const Shortlist::Entry& right) const {
  if (left.rank != right.rank) {
    return left.rank < right.rank;
  }
  const auto order =
      rank_decides_ ? std::weak_ordering::equivalent : compare(keys_, left.hit.sort_values, right.hit.sort_values);
  return std::is_neq(order) ? std::is_lt(order) : left.hit.id < right.hit.id;
}

/// Cuts the list to the wanted number, and tells whether it did. That takes a pass, so a long list may first overgrow.
bool HitRanker::trim(Shortlist& list) const {
  const std::size_t slack = count_ < 256 ? 0 : count_ / 8;
  if (list.entries.size() < (list.last ? count_ + slack + 1 : count_)) {
    return false;
  }
  const auto last = list.entries.begin() + count_ - 1;
  std::ranges::nth_element(list.entries, last, [this](auto& left, auto& right) { return comes_first(left, right); });
  list.last = {last->rank, last->hit.id};
  list.entries.resize(count_);
  return true;
}

void HitRanker::wish(std::uint32_t block) {
  for (const auto& field : fields_) {
    field->wish(block);
  }
}

}  // namespace millrace::splitindex
