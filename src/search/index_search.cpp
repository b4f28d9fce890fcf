#include "search/index_search.hpp"

#include <algorithm>
#include <utility>

#include "base/join.hpp"
#include "search/task_driver.hpp"

namespace millrace::search {

using splitindex::LeafResult;

namespace {

Result<SpecPointer> without_deleted(const SpecPointer& spec, const metastore::IndexSnapshot& snapshot,
                                    const std::string& split_id) {
  if (!snapshot.deletions || !snapshot.deletions->contains(split_id)) {
    return spec;
  }
  auto narrowed = std::make_shared<splitindex::SearchSpec>(*spec);
  narrowed->query = {splitindex::Boolean{{spec->query}, {TRY(*snapshot.deletions->at(split_id))}, {}}};
  return narrowed;
}

}  // namespace

IndexSearch::IndexSearch(LeafResources& resources, LeafTerms terms, metastore::SnapshotPointer snapshot,
                         SpecPointer spec)
    : resources_(resources), terms_(std::move(terms)), snapshot_(std::move(snapshot)), spec_(std::move(spec)) {
  for (const metastore::PublishedSplit& split : *snapshot_->splits) {
    if (splitindex::may_match(spec_->query, split.time_bounds) && metastore::tags_may_match(spec_->query, split.tags)) {
      candidates_.push_back({&split, nullptr, cutoff_.best_rank(split.time_bounds)});
    }
  }
  for (const metastore::FreshRun& run : snapshot_->runs) {
    if (splitindex::may_match(spec_->query, run.time_bounds)) {
      candidates_.push_back({nullptr, &run, cutoff_.best_rank(run.time_bounds)});
    }
  }
  std::ranges::stable_sort(candidates_, {}, &Candidate::best_rank);
  outcomes_.resize(candidates_.size());
  missing_ = candidates_.size();
}

void IndexSearch::start(Callback<> done) {
  if (candidates_.empty()) {
    done({});
    return;
  }

  const Completion<> completion(std::move(done), {ErrorKind::cancelled, "the search was stopped"});
  for (std::size_t place = 0; place < candidates_.size(); ++place) {
    auto start = [self = shared_from_this(), candidate = candidates_[place], place, completion](Permit permit) {
      self->resources_.pool.post([self, candidate, place, completion, permit = std::move(permit)]() mutable {
        self->open(candidate, [self, place, completion, permit = std::move(permit)](Result<SplitFindings> outcome) {
          self->record(place, std::move(outcome), completion);
        });
      });
    };
    resources_.permits->acquire(terms_.share, std::move(start));
  }
}

void IndexSearch::open(Candidate candidate, const Callback<SplitFindings>& done) {
  if (terms_.stop.stop_requested()) {
    return;
  }
  if (cutoff_.rules_out(candidate.best_rank)) {
    done(SplitFindings{});
    return;
  }
  if (candidate.fresh != nullptr) {
    search_slices({candidate.fresh->split}, spec_, terms_.reads, done);
    return;
  }
  const Result<SpecPointer> spec = without_deleted(spec_, *snapshot_, candidate.published->id);
  if (!spec) {
    done(fail(spec.error()));
    return;
  }
  // `done` keeps this object alive.
  auto search = [this, spec, done](const Result<OpenSplit>& split, const ReadMeter& reads) {
    split ? search_slices(*split, *spec, reads, done) : done(fail(split.error()));
  };
  resources_.splits.open(*candidate.published, resources_.pool, terms_.reads, std::move(search));
}

void IndexSearch::search_slices(const OpenSplit& split, const SpecPointer& spec, const ReadMeter& reads,
                                Callback<SplitFindings> done) {
  const std::uint32_t count = splitindex::slice_count(*split.split, *spec, resources_.threads);
  const Join<LeafResult> slices(count, [split, done = std::move(done)](std::vector<Result<LeafResult>> outcomes) {
    done(all_values(std::move(outcomes)).map([&](std::vector<LeafResult> all) {
      return SplitFindings{split, std::move(all)};
    }));
  });
  const auto search = [this, split, spec, reads, slices, count](std::uint32_t index) {
    const auto task = std::make_shared<splitindex::LeafSearch>(split.split, spec, splitindex::Slice{index, count});
    drive(task, split.object, resources_.pool, terms_.stop, reads,
          [task, done = slices.place(index)](Result<> outcome) {
            done(std::move(outcome).map([&] { return task->take_result(); }));
          });
  };
  for (std::uint32_t index = 1; index < count; ++index) {
    resources_.pool.post([search, index] { search(index); });
  }
  search(0);
}

void IndexSearch::record(std::size_t place, Result<SplitFindings> outcome, const Completion<>& done) {
  if (outcome) {
    std::ranges::for_each(outcome->slices, [this](const LeafResult& slice) { cutoff_.learn_from(slice); });
  }
  const std::scoped_lock lock(mutex_);
  const auto is_unreadable = [](ErrorKind kind) {
    return kind == ErrorKind::damaged || kind == ErrorKind::io || kind == ErrorKind::unavailable ||
           kind == ErrorKind::timed_out;
  };
  if (!outcome && outcome.error().kind == ErrorKind::not_found) {
    outcome.error().kind = ErrorKind::io;  // It is not the index that is missing.
  }
  if (!outcome && !(terms_.allow_partial_results && is_unreadable(outcome.error().kind))) {
    done(fail(std::move(outcome.error())));
    return;
  }
  outcomes_[place] = std::move(outcome);
  if (--missing_ == 0) {
    done({});
  }
}

IndexFindings IndexSearch::take_findings() {
  const std::scoped_lock lock(mutex_);
  IndexFindings findings;
  findings.complete = missing_ == 0;
  for (std::optional<Result<SplitFindings>>& outcome : outcomes_) {
    if (outcome && !*outcome) {
      findings.failures.push_back(std::move(outcome->error()));
    } else if (outcome) {
      for (LeafResult& slice : (*outcome)->slices) {
        findings.leaves.push_back(std::move(slice));
        findings.splits.push_back((*outcome)->split);
      }
    }
  }
  return findings;
}

}  // namespace millrace::search
