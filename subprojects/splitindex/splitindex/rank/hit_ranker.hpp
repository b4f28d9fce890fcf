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

/// The hits of one leaf, in order.
struct LeafHits {
  std::uint32_t index = 0;
  std::uint32_t leaf = 0;
  std::span<const Hit> hits;
};

/// The first `count` of the hits of many leaves, in order.
std::vector<RankedHit> first_hits(std::vector<LeafHits> leaves, std::span<const SortKey> keys, std::size_t count);

/// The best hits so far, in no order, and perhaps some that are no longer among them.
struct Shortlist {
  struct Entry {
    Rank rank = 0;
    Hit hit;
  };

  std::vector<Entry> entries;
  std::optional<std::pair<Rank, DocumentId>> last;  ///< No hit comes after this one, once there have been enough.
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
  /// Whether a block with this promise, or any with a worse one, could change the list.
  [[nodiscard]] bool can_improve(const Shortlist& list, std::pair<Rank, DocumentId> promise) const;
  /// Whether all of a block comes before the hits start.
  [[nodiscard]] bool is_passed(std::uint32_t block) const;

  /// Takes out rows that are quickly seen not to be hits.
  void drop_hopeless(const Shortlist& list, std::uint32_t block, RowSet& rows);
  /// The selection repeats no row.
  void offer(const Selection& selection, Shortlist& list);
  /// The hits, in order. Reads no page.
  [[nodiscard]] std::vector<Hit> finish(Shortlist list) const;

  void wish(std::uint32_t block);

 private:
  struct Candidate {
    Rank rank = 0;
    DocumentId id;
    Row row = 0;

    auto operator<=>(const Candidate&) const = default;
  };

  [[nodiscard]] RankRange ranks_in(std::uint32_t block) const;
  bool is_after_start(Rank rank, std::uint32_t block, Row row);
  void find_candidates(const Selection& selection, Rank cutoff);
  std::vector<std::optional<Value>> values_of(std::uint32_t block, Row row);
  [[nodiscard]] bool comes_first(const Shortlist::Entry& left, const Shortlist::Entry& right) const;
  bool trim(Shortlist& list) const;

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
