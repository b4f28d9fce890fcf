#include "splitindex/rank/hit_ranker.hpp"

#include <algorithm>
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

std::vector<RankedHit> first_hits(std::vector<HitPlace> hits, std::span<const SortKey> keys, std::size_t count) {
  const auto comes_first = [&](const HitPlace& left, const HitPlace& right) {
    const std::weak_ordering order = compare(keys, left.hit->sort_values, right.hit->sort_values);
    return std::is_neq(order) ? std::is_lt(order)
                              : std::tie(left.index, left.hit->id) < std::tie(right.index, right.hit->id);
  };
  if (hits.size() > count) {
    std::ranges::nth_element(hits, hits.begin() + count, comes_first);
    hits.resize(count);
  }
  std::ranges::sort(hits, comes_first);
  std::vector<RankedHit> first;
  first.reserve(hits.size());
  for (const auto& [index, leaf, hit] : hits) {
    first.push_back({index, leaf, *hit});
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

Rank HitRanker::cutoff_of(const HitHeap& heap) const {
  return heap.entries.size() < count_ ? greatest_key : heap.entries.front().rank;
}

std::pair<Rank, DocumentId> HitRanker::promise_of(std::uint32_t block) const {
  return {ranks_in(block).best, layout_.ids_in(block).first};
}

bool HitRanker::can_improve(const HitHeap& heap, std::pair<Rank, DocumentId> promise) const {
  if (heap.entries.size() < count_) {
    return true;
  }
  const HitHeap::Entry& worst = heap.entries.front();
  return rank_decides_ ? promise < std::pair(worst.rank, worst.hit.id) : promise.first <= worst.rank;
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
    if (const auto order = compare(keys_, hit_of(block, row).sort_values, after_->sort_values); std::is_neq(order)) {
      return std::is_gt(order);
    }
  }
  return after_->first_tied_id && layout_.id_of(layout_.block_starts[block] + row) >= *after_->first_tied_id;
}

void HitRanker::drop_hopeless(const HitHeap& heap, std::uint32_t block, RowSet& rows) {
  if (const Rank cutoff = cutoff_of(heap); cutoff < greatest_key && !fields_.empty()) {
    fields_.front()->drop_worse_than(cutoff, block, rows);
  }
}

void HitRanker::offer(const Selection& selection, HitHeap& heap) {
  Rank* ranks = ranks_.with_room(selection.size);
  if (fields_.empty()) {
    std::fill_n(ranks, selection.size, 0);
  } else {
    fields_.front()->rank(selection, ranks);
  }

  // The cutoff tightens whenever twice the wanted number of contenders has come. Rows are mostly in the order of time,
  // so they are taken from the better end.
  Rank cutoff = cutoff_of(heap);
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
  for (const Candidate& candidate : candidates_) {
    if (can_improve(heap, {candidate.rank, candidate.id})) {
      insert({candidate.rank, hit_of(selection.block, candidate.row)}, heap);
    }
  }
}

Hit HitRanker::hit_of(std::uint32_t block, Row row) {
  Hit hit;
  hit.row = layout_.block_starts[block] + row;
  hit.id = layout_.id_of(hit.row);
  hit.sort_values.reserve(fields_.size());
  for (const auto& field : fields_) {
    hit.sort_values.push_back(field->value_of(block, row));
  }
  return hit;
}

void HitRanker::insert(HitHeap::Entry entry, HitHeap& heap) const {
  const auto comes_first = [&](const HitHeap::Entry& left, const HitHeap::Entry& right) {
    if (left.rank != right.rank) {
      return left.rank < right.rank;
    }
    const std::weak_ordering order = compare(keys_, left.hit.sort_values, right.hit.sort_values);
    return std::is_neq(order) ? std::is_lt(order) : left.hit.id < right.hit.id;
  };
  if (heap.entries.size() == count_) {
    if (!comes_first(entry, heap.entries.front())) {
      return;
    }
    std::ranges::pop_heap(heap.entries, comes_first);
    heap.entries.pop_back();
  }
  heap.entries.push_back(std::move(entry));
  std::ranges::push_heap(heap.entries, comes_first);
}

void HitRanker::wish(std::uint32_t block) {
  for (const auto& field : fields_) {
    field->wish(block);
  }
}

}  // namespace millrace::splitindex
