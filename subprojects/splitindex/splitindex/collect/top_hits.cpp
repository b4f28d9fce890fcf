#include <algorithm>
#include <utility>

#include "splitindex/collect/excerpt.hpp"
#include "splitindex/rank/hit_ranker.hpp"

namespace millrace::splitindex {
namespace {

struct TopHitsPartial final : Partial {
  struct Share {
    std::uint64_t match_count = 0;
    std::vector<Hit> hits;  ///< In order.
  };

  std::vector<Share> by_owner;
};

class TopHitsCollector final : public Collector {
 public:
  TopHitsCollector(const TopHitsAggregation& kind, const CollectorSetup& setup)
      : ranker_(kind.sort, std::max<std::size_t>(kind.count, 1), nullptr, setup.query, setup.split),
        loader_(setup.split.loader()) {}

  void collect(const Selection& selection) override {
    std::vector<TopHitsPartial::Share>& shares = partial_->by_owner;
    shares.resize(selection.owner_count);
    lists_.resize(selection.owner_count);
    const auto promise = ranker_.promise_of(selection.block);
    if (selection.owners.each == nullptr) {
      shares[selection.owners.all].match_count += selection.size;
      if (Shortlist& list = lists_[selection.owners.all]; ranker_.can_improve(list, promise)) {
        offer(selection, list);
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
      if (ranker_.can_improve(lists_[owner], promise)) {
        offer({selection.block, static_cast<std::uint32_t>(rows.size()), rows.data(), {}}, lists_[owner]);
      }
    }
  }

  std::shared_ptr<const Partial> finish() override {
    for (std::size_t owner = 0; owner < lists_.size(); ++owner) {
      partial_->by_owner[owner].hits = ranker_.finish(std::move(lists_[owner]));
    }
    return std::move(partial_);
  }

 private:
  /// Goes on past a missing page, so that one round finds those of all owners.
  void offer(const Selection& selection, Shortlist& list) {
    if (!loader_.carry_on([&] { ranker_.offer(selection, list); })) {
      ranker_.wish(selection.block);
    }
  }

  HitRanker ranker_;
  PageLoader& loader_;
  std::shared_ptr<TopHitsPartial> partial_ = std::make_shared<TopHitsPartial>();
  std::vector<Shortlist> lists_;                  ///< By owner.
  std::vector<std::vector<std::uint32_t>> rows_;  ///< Of the block at hand, by owner.
  std::vector<std::uint32_t> owners_;             ///< Those that have any.
};

Excerpt condense_hits(const Condensation& condensation) {
  std::vector<std::vector<Part>> parts(condensation.owner_count);
  for (const auto& [owner, part] : condensation.shares) {
    parts[owner].push_back(part);
  }
  Excerpt excerpt;
  BucketBudget none(0);
  for (std::uint32_t owner = 0; owner < parts.size(); ++owner) {
    auto top = std::get<TopHits>(reduce({condensation.aggregation, parts[owner], none}).value);
    excerpt.counts.push_back(top.match_count);
    for (RankedHit& ranked : top.hits) {
      excerpt.owners.push_back(owner);
      excerpt.hits.push_back(condensation.rows.enter(std::move(ranked)));
    }
  }
  return excerpt;
}

std::shared_ptr<const Partial> restore_hits(Excerpt&& excerpt) {
  auto partial = std::make_shared<TopHitsPartial>();
  for (const std::uint32_t count : excerpt.counts) {
    partial->by_owner.push_back({count, {}});
  }
  for (std::size_t place = 0; place < excerpt.hits.size(); ++place) {
    partial->by_owner.at(excerpt.owners.at(place)).hits.push_back(std::move(excerpt.hits[place]));
  }
  return partial;
}

}  // namespace

CollectorPointer make_collector(const TopHitsAggregation& kind, const CollectorSetup& setup) {
  return std::make_unique<TopHitsCollector>(kind, setup);
}

TopHits reduce(const TopHitsAggregation& kind, const Reduction& reduction) {
  TopHits result;
  std::vector<LeafHits> hits;
  for (const Part& part : reduction.parts) {
    if (const auto& shares = part.as<TopHitsPartial>().by_owner; part.owner < shares.size()) {
      result.match_count += shares[part.owner].match_count;
      hits.push_back({part.index, part.leaf, shares[part.owner].hits});
    }
  }
  result.hits = first_hits(std::move(hits), kind.sort, kind.count);
  return result;
}

Portage portage_of(const TopHitsAggregation& /*kind*/) {
  return {condense_hits, restore_hits};
}

}  // namespace millrace::splitindex
