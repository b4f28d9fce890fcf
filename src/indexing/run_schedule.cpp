#include "indexing/run_schedule.hpp"

#include <algorithm>
#include <utility>

namespace millrace::indexing {
namespace {

/// Joining stops at this size, past which a search spends more on a run's documents than on opening it.
constexpr double joined_bytes = 1 << 20;
constexpr double join_growth = 3;

std::size_t size_of(const std::vector<Run>& runs) {
  std::size_t bytes = 0;
  for (const Run& run : runs) {
    bytes += run.size();
  }
  return bytes;
}

double weight_of(const Run& run) {
  return static_cast<double>(std::max<std::uint64_t>(run.size(), 1)) / joined_bytes;
}

}  // namespace

std::vector<metastore::FreshRun> RunSchedule::fresh_runs() const {
  std::vector<metastore::FreshRun> fresh;
  for (const std::vector<Run>* runs : {&publishing_, &runs_}) {
    for (const Run& run : *runs) {
      for (const RunPart& part : run.parts) {
        fresh.push_back({part.split, part.metadata.time_bounds, part.metadata.size(), run.deltas});
      }
    }
  }
  return fresh;
}

bool RunSchedule::add(ingest::SourceBatch batch) {
  const bool starts_run = waiting_.empty() || waiting_.back().bytes >= config_.run_bytes;
  SealJob& job = starts_run ? waiting_.emplace_back() : waiting_.back();
  job.end = ++received_;
  job.bytes += batch.memory_bytes();
  unsealed_bytes_ += batch.memory_bytes();
  job.batches.push_back(std::move(batch));
  return starts_run;
}

void RunSchedule::want_searchable(Progress goal) {
  searchable_goal_ = std::max(searchable_goal_, goal);
}

void RunSchedule::want_published(Progress goal) {
  want_searchable(goal);
  published_goal_ = std::max(published_goal_, goal);
}

std::optional<RunSchedule::SealJob> RunSchedule::start_seal() {
  if (waiting_.empty() || size_of(runs_) >= config_.publish_bytes) {
    return std::nullopt;
  }
  const SealJob& next = waiting_.front();
  if (next.end - next.batches.size() >= searchable_goal_ && next.bytes < config_.run_bytes) {
    return std::nullopt;
  }
  SealJob job = std::move(waiting_.front());
  waiting_.pop_front();
  sealing_[job.end].bytes = job.bytes;
  return job;
}

void RunSchedule::finish_seal(Progress end, Run run) {
  Seal& seal = sealing_.at(end);
  seal.run = std::move(run);
  unsealed_bytes_ -= seal.bytes;
  for (auto first = sealing_.begin(); first != sealing_.end() && first->second.run; first = sealing_.erase(first)) {
    runs_.push_back(std::move(*first->second.run));
    searchable_ = first->first;
  }
}

std::optional<std::vector<Run>> RunSchedule::start_join() {
  // Joining what is about to be published would only hold that up.
  if (joining_ || published_ < published_goal_) {
    return std::nullopt;
  }
  const auto is_full = [](const Run& run) { return weight_of(run) >= full_weight; };
  const auto young = std::find_if(runs_.rbegin(), runs_.rend(), is_full).base();
  std::vector<double> weights;
  std::transform(young, runs_.end(), std::back_inserter(weights), weight_of);
  const Neighbours picked = pick_neighbours(weights, join_growth);
  if (picked.count == 0) {
    return std::nullopt;
  }
  joining_ = {(young - runs_.begin()) + picked.first, picked.count};
  return std::vector(young + picked.first, young + picked.first + picked.count);
}

void RunSchedule::finish_join(Run run) {
  const Neighbours joined = *std::exchange(joining_, std::nullopt);
  const auto first = runs_.begin() + joined.first;
  *first = std::move(run);
  runs_.erase(first + 1, first + joined.count);
}

std::optional<std::vector<Run>> RunSchedule::start_publish(bool short_of_memory) {
  const bool wanted = published_ < published_goal_ && published_goal_ <= searchable_;
  const bool due = wanted || short_of_memory || size_of(runs_) >= config_.publish_bytes;
  if (!due || runs_.empty() || joining_ || !publishing_.empty()) {
    return std::nullopt;
  }
  publishing_.swap(runs_);
  publishing_end_ = searchable_;
  return publishing_;
}

void RunSchedule::finish_publish() {
  publishing_.clear();
  published_ = publishing_end_;
}

}  // namespace millrace::indexing
