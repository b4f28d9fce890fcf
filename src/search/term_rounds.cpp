#include "search/term_rounds.hpp"

#include <algorithm>

#include "base/catching.hpp"
#include "base/join.hpp"

namespace millrace::search {
namespace {

using splitindex::Excerpt;
using splitindex::Leaders;
using splitindex::TermsDemand;

/// Takes the aggregations one at a time.
class TermRounds : public std::enable_shared_from_this<TermRounds> {
 public:
  TermRounds(SpecPointer spec, AllFindings findings, Executor& pool, Callback<> done)
      : spec_(std::move(spec)), findings_(std::move(findings)), pool_(pool), done_(std::move(done)) {
    std::ranges::for_each(bare_.aggregations, [](splitindex::Aggregation& terms) { terms.children.clear(); });
    for (IndexFindings& index : *findings_) {
      for (std::size_t leaf = 0; leaf < index.leaves.size(); ++leaf) {
        if (const auto remote = index.remote.find(leaf); remote != index.remote.end()) {
          remote_.push_back({&remote->second, &index.leaves[leaf]});
        } else {
          own_leaves_.push_back({0, {}, index.leaves[leaf].partials});
        }
      }
    }
  }

  void advance(std::function<Result<>()> first) {
    pool_.post([self = shared_from_this(), first = std::move(first)] {
      const Result<bool> is_settled = catching([&] { return first().and_then([&] { return self->settle(); }); });
      if (is_settled.value_or(true)) {
        self->done_(is_settled.transform([](bool /*settled*/) {}));
      }
    });
  }

 private:
  struct Remote {
    RemoteFindings* findings = nullptr;
    splitindex::LeafResult* leaf = nullptr;
  };

  /// False if it has had to ask.
  Result<bool> settle() {
    for (; !demands_.empty(); demands_.pop_back()) {
      TermsDemand& demand = demands_.back();
      splitindex::RowTable no_rows;
      std::vector<Leaders> all{Leaders(TRY(make_excerpt(bare_, own_leaves_, demand, no_rows)))};
      std::vector<Remote> cut;
      for (const Remote& remote : remote_) {
        all.push_back(remote.findings->leaders.at(demand.aggregation));
        if (all.back().bound > 0) {
          cut.push_back(remote);
        }
      }
      if (auto wider = cut.empty() ? std::nullopt : what_is_lacking(*spec_, demand, all)) {
        demand = std::move(*wider);
        ask(cut);
        return false;
      }
    }
    return true;
  }

  void ask(const std::vector<Remote>& cut) {
    const TermsDemand demand = demands_.back();
    const Join<Excerpt> all(cut.size(), [self = shared_from_this(), cut](std::vector<Result<Excerpt>> replies) {
      self->advance([self, cut, replies = std::move(replies)]() mutable -> Result<> {
        return self->take(cut, TRY(all_values(std::move(replies))));
      });
    });
    for (std::size_t place = 0; place < cut.size(); ++place) {
      cut[place].findings->part->refine(demand, all.place(place));
    }
  }

  Result<> take(const std::vector<Remote>& cut, std::vector<Excerpt> excerpts) {
    const std::size_t number = demands_.back().aggregation;
    for (std::size_t place = 0; place < cut.size(); ++place) {
      cut[place].findings->leaders.at(number) = Leaders(excerpts[place]);
      cut[place].leaf->partials[number] = TRY(restore_partial(spec_->aggregations[number], std::move(excerpts[place])));
    }
    return {};
  }

  SpecPointer spec_;
  AllFindings findings_;
  Executor& pool_;
  Callback<> done_;
  splitindex::SearchSpec bare_ = *spec_;  ///< Without the aggregations' children.
  std::vector<TermsDemand> demands_ = first_demands(*spec_);
  std::vector<splitindex::LeafResult> own_leaves_;
  std::vector<Remote> remote_;
};

}  // namespace

bool has_omissions(const std::vector<IndexFindings>& findings) {
  for (const IndexFindings& index : findings) {
    for (const auto& [leaf, remote] : index.remote) {
      if (std::ranges::any_of(remote.leaders, [](const auto& entry) { return entry.second.bound > 0; })) {
        return true;
      }
    }
  }
  return false;
}

void settle_terms(SpecPointer spec, AllFindings findings, Executor& pool, Callback<> done) {
  std::make_shared<TermRounds>(std::move(spec), std::move(findings), pool, std::move(done))->advance([] {
    return Result<>();
  });
}

}  // namespace millrace::search
