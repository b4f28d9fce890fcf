#include <algorithm>
#include <utility>

#include "splitindex/collect/collector.hpp"
#include "splitindex/rank/hit_ranker.hpp"

namespace millrace::splitindex {
namespace {

struct TopHitsPartial final : Partial {
  struct Share {
    std::uint64_t match_count = 0;
    HitHeap heap;
  };

  std::vector<Share> by_owner;
};

class TopHitsCollector final : public Collector {
 public:
  TopHitsCollector(const TopHitsAggregation& kind, const CollectorSetup& setup)
      : ranker_(kind.sort, std::max<std::size_t>(kind.count, 1), nullptr, setup.query, setup.split) {}

  void collect(const Selection& selection) override {
    std::vector<TopHitsPartial::Share>& shares = partial_->by_owner;
    shares.resize(selection.owner_count);
    const auto promise = ranker_.promise_of(selection.block);
    if (selection.owners.each == nullptr) {
      TopHitsPartial::Share& share = shares[selection.owners.all];
      share.match_count += selection.size;
      if (ranker_.can_improve(share.heap, promise)) {
        ranker_.offer(selection, share.heap);
      }
      return;
    }
    rows_.resize(shares.size());
    owners_.clear();
    for (std::uint32_t item = 0; item < selection.size; ++item) {
      const std::uint32_t owner = selection.owners.each[item];
      ++shares[owner].match_count;
      if (rows_[owner].empty()) {
        owners_.push_back(owner);
      }
      rows_[owner].push_back(selection.row_at(item));
    }
    for (const std::uint32_t owner : owners_) {
      const std::vector<std::uint32_t> rows = std::exchange(rows_[owner], {});
      if (ranker_.can_improve(shares[owner].heap, promise)) {
        ranker_.offer({selection.block, static_cast<std::uint32_t>(rows.size()), rows.data(), {}}, shares[owner].heap);
      }
    }
  }

  std::shared_ptr<const Partial> finish() override { return std::move(partial_); }

 private:
  HitRanker ranker_;
  std::shared_ptr<TopHitsPartial> partial_ = std::make_shared<TopHitsPartial>();
  std::vector<std::vector<std::uint32_t>> rows_;  ///< Of the block at hand, by owner.
  std::vector<std::uint32_t> owners_;             ///< Those that have any.
};

}  // namespace

CollectorPointer make_collector(const TopHitsAggregation& kind, const CollectorSetup& setup) {
  return std::make_unique<TopHitsCollector>(kind, setup);
}

TopHits reduce(const TopHitsAggregation& kind, const Reduction& reduction) {
  TopHits result;
  std::vector<HitPlace> hits;
  for (const Part& part : reduction.parts) {
    if (const auto& shares = part.as<TopHitsPartial>().by_owner; part.owner < shares.size()) {
      result.match_count += shares[part.owner].match_count;
      for (const HitHeap::Entry& entry : shares[part.owner].heap.entries) {
        hits.push_back({part.index, part.leaf, &entry.hit});
      }
    }
  }
  result.hits = first_hits(std::move(hits), kind.sort, kind.count);
  return result;
}

}  // namespace millrace::splitindex
