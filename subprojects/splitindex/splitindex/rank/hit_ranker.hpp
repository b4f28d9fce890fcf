#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "splitindex/query/hit.hpp"
#include "splitindex/rank/sort_field.hpp"

namespace millrace::splitindex {

using SortValues = std::span<const std::optional<Value>>;

std::weak_ordering compare(std::span<const SortKey> keys, SortValues left, SortValues right);

/// A `RankedHit` that does not own its hit.
struct HitPlace {
  std::uint32_t index = 0;
  std::uint32_t leaf = 0;
  const Hit* hit = nullptr;
};

/// The first `count` of the hits of many leaves, in order.
std::vector<RankedHit> first_hits(std::vector<HitPlace> hits, std::span<const SortKey> keys, std::size_t count);

/// The best hits so far.
struct HitHeap {
  struct Entry {
    Rank rank = 0;
    Hit hit;
  };

  std::vector<Entry> entries;  ///< A heap, with the worst on top.
};

/// Picks the first hits of a split. Rows are weighed by the ranks of the first sort key, and only those that could be
/// hits get their values read.
class HitRanker {
 public:
  /// It refers to all its arguments. `count` is not zero; `after` may be null.
  HitRanker(std::span<const SortKey> keys, std::size_t count, const HitPosition* after, const Query& query,
            SplitReader& split);

  /// Orders blocks by the best hit that each could hold.
  [[nodiscard]] std::pair<Rank, DocumentId> promise_of(std::uint32_t block) const;
  /// Whether a block with this promise, or any with a worse one, could change the heap.
  [[nodiscard]] bool can_improve(const HitHeap& heap, std::pair<Rank, DocumentId> promise) const;
  /// Whether all of a block comes before the hits start.
  [[nodiscard]] bool is_passed(std::uint32_t block) const;

  /// Takes out rows that are quickly seen not to be hits.
  void drop_hopeless(const HitHeap& heap, std::uint32_t block, RowSet& rows);
  /// The selection repeats no row.
  void offer(const Selection& selection, HitHeap& heap);

  void wish(std::uint32_t block);

 private:
  struct Candidate {
    Rank rank = 0;
    DocumentId id;
    Row row = 0;

    auto operator<=>(const Candidate&) const = default;
  };

  [[nodiscard]] Rank cutoff_of(const HitHeap& heap) const;
  [[nodiscard]] RankRange ranks_in(std::uint32_t block) const;
  bool is_after_start(Rank rank, std::uint32_t block, Row row);
  Hit hit_of(std::uint32_t block, Row row);
  void insert(HitHeap::Entry entry, HitHeap& heap) const;

  std::span<const SortKey> keys_;
  std::size_t count_;
  const HitPosition* after_;
  const RowLayout& layout_;
  std::vector<std::unique_ptr<SortField>> fields_;
  bool rank_decides_;  ///< Whether only ids break ties of rank.
  RankPlace start_;    ///< Of `after_`.
  Scratch<Rank> ranks_;
  std::vector<Candidate> candidates_;
};

}  // namespace millrace::splitindex
