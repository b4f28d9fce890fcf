#include "search/index_search.hpp"

#include <algorithm>
#include <utility>

#include "base/catching.hpp"
#include "search/slices.hpp"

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

bool may_hold_match(const metastore::PublishedSplit& split, const splitindex::SearchSpec& spec) {
  return splitindex::may_match(spec.query, split.time_bounds) && metastore::tags_may_match(spec.query, split.tags);
}

IndexSearch::IndexSearch(LeafResources& resources, LeafTerms terms, metastore::SnapshotPointer snapshot,
                         SpecPointer spec)
    : resources_(resources), terms_(std::move(terms)), snapshot_(std::move(snapshot)), spec_(std::move(spec)) {
  for (const metastore::PublishedSplit& split : *snapshot_->splits) {
    if (!may_hold_match(split, *spec_)) {
      continue;
    }
    const std::optional<std::string> searcher = terms_.spread ? terms_.spread->searcher_of(split) : std::nullopt;
    if (searcher) {
      errand_for(*searcher, split.document_count).splits.push_back(&split);
    } else {
      add_candidate(split);
    }
  }
  for (const metastore::RemoteRun& run : snapshot_->remote_runs) {
    if (splitindex::may_match(spec_->query, run.time_bounds)) {
      errand_for(run.node_id, 0).runs.push_back(&run);
    }
  }
  keep_small_errands();
  for (const metastore::FreshRun& run : snapshot_->runs) {
    if (splitindex::may_match(spec_->query, run.time_bounds)) {
      candidates_.push_back({nullptr, &run, cutoff_.best_rank(run.time_bounds)});
    }
  }
  std::ranges::stable_sort(candidates_, {}, &Candidate::best_rank);
  missing_ = candidates_.size() + errands_.size();
  outcomes_.resize(missing_);
}

void IndexSearch::add_candidate(const metastore::PublishedSplit& split) {
  candidates_.push_back({&split, nullptr, cutoff_.best_rank(split.time_bounds)});
}

/// The node's latest errand, or a new one if that is full.
IndexSearch::Errand& IndexSearch::errand_for(const std::string& node_id, std::uint64_t documents) {
  constexpr std::size_t most_splits = 4'096;
  // The other half is room for the node's runs.
  constexpr std::uint64_t most_documents = splitindex::max_excerpt_documents / 2;
  auto errand = std::ranges::find(errands_.rbegin(), errands_.rend(), node_id, &Errand::node_id);
  if (errand == errands_.rend() || errand->splits.size() == most_splits ||
      errand->documents + documents > most_documents) {
    errands_.push_back({node_id});
    errand = errands_.rbegin();
  }
  errand->documents += documents;
  return *errand;
}

void IndexSearch::keep_small_errands() {
  std::erase_if(errands_, [this](const Errand& errand) {
    const bool is_small = errand.runs.empty() && errand.documents < terms_.spread->least_part_documents();
    if (is_small) {
      std::ranges::for_each(errand.splits, [this](const metastore::PublishedSplit* split) { add_candidate(*split); });
    }
    return is_small;
  });
}

PartOrder IndexSearch::order_of(const Errand& errand) const {
  PartOrder order{snapshot_->name, spec_, first_demands(*spec_)};
  for (const metastore::PublishedSplit* split : errand.splits) {
    order.splits.push_back(*split);
    if (snapshot_->deletions && snapshot_->deletions->contains(split->id)) {
      order.deletions.insert(*snapshot_->deletions->find(split->id));
    }
  }
  for (const metastore::RemoteRun* run : errand.runs) {
    order.pin = run->pin;
    order.runs.push_back(run->number);
  }
  return order;
}

void IndexSearch::start(Callback<> done) {
  if (outcomes_.empty()) {
    done({});
    return;
  }

  const Completion<> completion(std::move(done), {ErrorKind::cancelled, "the search was stopped"});
  for (std::size_t place = candidates_.size(); const Errand& errand : errands_) {
    send(errand, [self = shared_from_this(), place = place++, completion](Result<SplitFindings> outcome) {
      self->record(place, std::move(outcome), completion);
    });
  }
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

void IndexSearch::send(const Errand& errand, const Callback<SplitFindings>& done) {
  const std::shared_ptr<Part> part = terms_.spread->open_part(errand.node_id);
  // `done` keeps this object alive.
  part->search(order_of(errand), terms_.stop, [this, part, done](Result<PartReport> report) {
    done(catching([&]() -> Result<SplitFindings> { return take_report(part, TRY(std::move(report))); }));
  });
}

Result<IndexSearch::SplitFindings> IndexSearch::take_report(const std::shared_ptr<Part>& part,
                                                            PartReport report) const {
  terms_.reads.add_as_stage(report.reads);
  SplitFindings findings{{}, {}, RemoteFindings{part}};
  for (const splitindex::TermsDemand& demand : first_demands(*spec_)) {
    findings.remote->leaders.emplace(demand.aggregation, report.excerpt.aggregations.at(demand.aggregation));
  }
  findings.slices.push_back(TRY(restore_leaf(*spec_, std::move(report.excerpt))));
  return findings;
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
    search_split({candidate.fresh->split}, spec_, terms_.reads, done);
    return;
  }
  const Result<SpecPointer> spec = without_deleted(spec_, *snapshot_, candidate.published->id);
  if (!spec) {
    done(fail(spec.error()));
    return;
  }
  // `done` keeps this object alive.
  auto search = [this, spec, done](const Result<OpenSplit>& split, const ReadMeter& reads) {
    split ? search_split(*split, *spec, reads, done) : done(fail(split.error()));
  };
  resources_.splits.open(*candidate.published, resources_.pool, terms_.reads, std::move(search));
}

void IndexSearch::search_split(const OpenSplit& split, const SpecPointer& spec, const ReadMeter& reads,
                               Callback<SplitFindings> done) {
  auto finish = [split, done = std::move(done)](Result<std::vector<LeafResult>> slices) {
    done(slices.transform([&](std::vector<LeafResult>& all) { return SplitFindings{split, std::move(all)}; }));
  };
  search_in_slices(split, spec, resources_.pool, resources_.threads, terms_.stop, reads, std::move(finish));
}

void IndexSearch::record(std::size_t place, Result<SplitFindings> outcome, const Completion<>& done) {
  if (outcome) {
    std::ranges::for_each(outcome->slices, [this](const LeafResult& slice) { cutoff_.learn_from(slice); });
  }
  const auto is_unreadable = [](ErrorKind kind) {
    return kind == ErrorKind::damaged || kind == ErrorKind::io || kind == ErrorKind::unavailable ||
           kind == ErrorKind::timed_out;
  };
  if (!outcome && outcome.error().kind == ErrorKind::not_found) {
    outcome.error().kind = ErrorKind::io;  // It is not the index that is missing.
  }
  // What another node fails to search is tried elsewhere.
  const bool may_be_left_out = terms_.allow_partial_results && place < candidates_.size();
  const bool is_fatal = !outcome && !(may_be_left_out && is_unreadable(outcome.error().kind));
  const Result<> verdict = is_fatal ? fail(outcome.error()) : Result<>();
  std::unique_lock lock(mutex_);
  if (!is_fatal) {
    outcomes_[place] = std::move(outcome);
    --missing_;
  }
  if ((is_fatal || missing_ == 0) && !std::exchange(has_ended_, true)) {
    lock.unlock();
    done(verdict);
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
      if ((*outcome)->remote) {
        findings.remote.emplace(findings.leaves.size(), std::move(*(*outcome)->remote));
      }
      for (LeafResult& slice : (*outcome)->slices) {
        findings.leaves.push_back(std::move(slice));
        findings.splits.push_back((*outcome)->split);
      }
    }
  }
  return findings;
}

}  // namespace millrace::search
