#include "repair/rebuild.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "indexing/split_factory.hpp"
#include "indexing/split_survey.hpp"
#include "indexing/stored_split.hpp"
#include "metastore/change.hpp"
#include "metastore/spare.hpp"
#include "query/logic.hpp"
#include "repair/remains.hpp"
#include "splitindex/file/inspection.hpp"

namespace millrace::repair {
namespace {

using metastore::IndexMetadata;
using metastore::Position;
using metastore::SplitMetadata;
using metastore::SplitState;

/// Makes the incarnation that was written to last the current one, if the spare does not know it, and retires the rest.
Result<> settle_incarnation(IndexMetadata& index, std::map<std::string, Remains>& remains, Time now) {
  for (const auto& [incarnation, files] : remains) {
    if (!files.holds_documents() || incarnation == index.incarnation ||
        index.retired_incarnations.contains(incarnation)) {
      continue;
    }
    if (!index.exists()) {
      TRY(apply_change(index, {metastore::CreateIndex{incarnation}}, now));
    } else if (files.last_arrival > std::max(remains[index.incarnation].last_arrival, Time())) {
      TRY(apply_change(index, {metastore::ClearIndex{incarnation}}, now));
    } else {
      index.retired_incarnations[incarnation].since = now;
    }
  }
  return {};
}

/// Brings a spare up to date with the files of its incarnation.
class Rebuilder {
 public:
  Rebuilder(const Job& job, Rebuilt& rebuilt, Remains remains)
      : job_(job),
        rebuilt_(rebuilt),
        index_(rebuilt.metadata),
        location_{job.index, index_.incarnation},
        remains_(std::move(remains)) {
    for (SplitMetadata& split : std::exchange(index_.splits, {})) {
      recorded_.emplace(split.id, std::move(split));
    }
  }

  Result<> run() {
    const std::vector<FoundSplit> found = splits_in_play();
    const std::vector<splitindex::IdRange> in_log = reopen_log(found);
    const Choice choice = choose_splits(found, index_, in_log);
    for (const ChosenSplit& chosen : choice.splits) {
      TRY(publish(chosen, found));
    }
    for (const auto& [source_id, checkpoint] : choice.progress) {
      advance(source_id, checkpoint);
    }
    account_for_the_rest(found);
    return {};
  }

 private:
  [[nodiscard]] bool is_recorded_as(const std::string& id, SplitState state) const {
    const auto split = recorded_.find(id);
    return split != recorded_.end() && split->second.state == state;
  }

  /// Whether the spare shows that a split has been given up, or is a merge that can no longer be published.
  [[nodiscard]] bool is_ruled_out(const FoundSplit& split) const {
    const bool was_staged = is_recorded_as(split.metadata.id, SplitState::staged);
    return is_recorded_as(split.metadata.id, SplitState::marked_for_deletion) ||
           std::ranges::any_of(split.annotation.parents, [&](const std::string& parent) {
             return was_staged ? !is_recorded_as(parent, SplitState::published)
                               : is_recorded_as(parent, SplitState::marked_for_deletion);
           });
  }

  /// A published split that cannot be read stays published, for a check of the index to report.
  [[nodiscard]] std::vector<FoundSplit> splits_in_play() const {
    std::map<std::string, FoundSplit> by_id;
    for (const FoundSplit& split : remains_.splits) {
      if (is_recorded_as(split.metadata.id, SplitState::published) || !is_ruled_out(split)) {
        by_id[split.metadata.id] = split;
      }
    }
    for (const auto& [id, split] : recorded_) {
      if (split.is_published()) {
        by_id[id].metadata = split;
      }
    }
    return by_id | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  }

  /// Lists, with no holder, each shard that has segments or may still have a writer. Gives the ids that it will replay.
  std::vector<splitindex::IdRange> reopen_log(std::span<const FoundSplit> found) {
    metastore::Shards& shards = index_.shard_table[std::string(metastore::push_source_id)];
    metastore::Checkpoint reach;
    for (const auto& [id, shard] : shards) {
      reach[id] = shard.checkpoint;
    }
    for (const auto& [id, shard] : remains_.shards) {
      reach.try_emplace(id);
    }
    for (const FoundSplit& split : found) {
      for (const metastore::CheckpointDelta& delta : split.annotation.deltas) {
        if (split.metadata.provenance.source_id == metastore::push_source_id && !split.metadata.is_published()) {
          reach[delta.partition] = std::max(reach[delta.partition], delta.to);
        }
      }
    }
    std::vector<splitindex::IdRange> in_log;
    for (auto& [id, position] : reach) {
      FoundShard& files = remains_.shards[id];
      position = std::max(position, drop_leftovers(files, found));
      if (files.seal && files.segments.empty()) {
        shards.erase(id);
        continue;
      }
      const Position start = replay_start(files, position, shards[id].checkpoint.offset);
      shards[id] = {{}, start, job_.clock.now()};
      for (auto segment = files.segments.lower_bound(start.offset); segment != files.segments.end(); ++segment) {
        if (segment->second) {
          in_log.push_back(*segment->second);
        }
      }
    }
    return in_log;
  }

  /// A gap that follows a published segment was left by a deletion that failed in part, and is no damage. Forgets what
  /// comes before the last such gap, and gives the position after it.
  static Position drop_leftovers(FoundShard& files, std::span<const FoundSplit> found) {
    if (files.segments.empty()) {
      return {};
    }
    auto before_gap = files.segments.rbegin();
    std::uint64_t after_gap = files.seal.value_or(before_gap->first + 1);
    for (; before_gap != files.segments.rend() && before_gap->first + 1 >= after_gap; ++before_gap) {
      after_gap = std::min(after_gap, before_gap->first);
    }
    if (before_gap == files.segments.rend() || !before_gap->second) {
      return {};
    }
    const splitindex::DocumentId end = before_gap->second->end;
    const auto reaches_end = [&](const splitindex::IdRange& ids) {
      return ids.end.origin == end.origin && ids.end >= end;
    };
    if (std::ranges::none_of(found,
                             [&](const FoundSplit& split) { return std::ranges::any_of(split.ids, reaches_end); })) {
      return {};
    }
    files.segments.erase(files.segments.begin(), before_gap.base());
    return {after_gap, end.sequence};
  }

  /// The log is preferred to splits, since a crash may have come between the puts of one package.
  static Position replay_start(const FoundShard& files, Position reach, std::uint64_t published) {
    const auto next = files.segments.lower_bound(reach.offset);
    Position start{next != files.segments.end() ? next->first : reach.offset, reach.record};
    while (start.offset > published && files.segments.contains(start.offset - 1) &&
           files.segments.at(start.offset - 1)) {
      --start.offset;
      start.record = files.segments.at(start.offset)->first.sequence;
    }
    return start;
  }

  /// A new split owes nothing to the spare's delete tasks, and a merged one what its parents owe.
  [[nodiscard]] std::uint64_t purged_up_to(const std::string& id, std::span<const FoundSplit> found) const {
    const auto split = std::ranges::lower_bound(found, id, {}, [](const FoundSplit& one) { return one.metadata.id; });
    if (split == found.end() || split->metadata.id != id) {
      return 0;
    }
    if (split->metadata.is_published()) {
      return split->metadata.purged_up_to;
    }
    std::uint64_t task = index_.last_delete_task();
    for (const std::string& parent : split->annotation.parents) {
      task = std::min(task, purged_up_to(parent, found));
    }
    return task;
  }

  Result<SplitMetadata> describe(SplitMetadata split) const {
    const auto opened = TRY(indexing::open_stored(job_.storage, location_.split_key(split.id), split.footer));
    split.time_bounds = TRY(splitindex::time_bounds(*opened, index_.settings.time_fields()));
    if (const Result<> surveyed = indexing::survey(opened, index_.settings, split); !surveyed) {
      if (surveyed.error().kind != ErrorKind::damaged) {
        return fail(surveyed.error());
      }
      split.newest_time = split.provenance.last_arrival;
    }
    return split;
  }

  Result<SplitMetadata> rewrite(const SplitMetadata& split, std::span<const splitindex::IdRange> left_out) const {
    std::vector<splitindex::Query> ranges;
    for (const splitindex::IdRange& range : left_out) {
      ranges.push_back({range});
    }
    const indexing::SplitFactory factory{.location = location_,
                                         .source_id = split.provenance.source_id,
                                         .node_id = split.provenance.node_id,
                                         .settings = index_.settings,
                                         .storage = job_.storage,
                                         .randomness = job_.randomness,
                                         .page_cache = nullptr,
                                         .scratch_folder = job_.scratch_folder,
                                         .stop = {},
                                         .left_out = query::any_of(std::move(ranges))};
    const indexing::Package package = TRY(factory.merge({&split, 1}));
    TRY(factory.upload(package));
    return package.files.front().metadata;
  }

  Result<> publish(const ChosenSplit& chosen, std::span<const FoundSplit> found) {
    const SplitMetadata& known = chosen.split->metadata;
    SplitMetadata split = known.is_published() ? known : TRY(describe(known));
    if (!chosen.repeated.empty()) {
      split = TRY(rewrite(split, chosen.repeated));
    }
    split.purged_up_to = purged_up_to(known.id, found);
    record(std::move(split), SplitState::published);
    return {};
  }

  void record(SplitMetadata split, SplitState state) {
    split.state = state;
    split.state_since = job_.clock.now();
    index_.splits.push_back(std::move(split));
  }

  void advance(const std::string& source_id, const metastore::Checkpoint& checkpoint) {
    const auto source = index_.sources.find(source_id);
    if (source == index_.sources.end() || source_id == metastore::push_source_id) {
      return;
    }
    for (const auto& [partition, reached] : checkpoint) {
      const Position position = std::max(reached, index_.position_of(source_id, partition));
      if (uses_shards(source->second.type)) {
        index_.shard_table.at(source_id)[partition] = {{}, position, job_.clock.now()};
      } else {
        source->second.checkpoint[partition] = position;
      }
    }
  }

  /// Splits that were not chosen get the grace that a running search may need.
  void account_for_the_rest(std::span<const FoundSplit> found) {
    std::set<std::string> settled;
    std::ranges::transform(index_.splits, std::inserter(settled, settled.end()), &SplitMetadata::id);
    for (const FoundSplit& split : remains_.splits) {
      if (!settled.contains(split.metadata.id)) {
        record(split.metadata, SplitState::marked_for_deletion);
      }
    }
    for (const FoundSplit& split : found) {
      settled.insert(split.annotation.parents.begin(), split.annotation.parents.end());
    }
    for (const auto& [id, fault] : remains_.unreadable_splits) {
      if (!settled.contains(id) && !is_recorded_as(id, SplitState::marked_for_deletion)) {
        rebuilt_.left_out[location_.split_key(id)] = fault;
      }
    }
  }

  const Job& job_;
  Rebuilt& rebuilt_;
  IndexMetadata& index_;
  metastore::IndexLocation location_;
  Remains remains_;
  std::map<std::string, SplitMetadata> recorded_;  ///< The spare's splits.
};

}  // namespace

Result<Rebuilt> rebuild(const Job& job) {
  const std::optional<IndexMetadata> spare = TRY(metastore::read_spare(job.storage, job.index));
  Rebuilt rebuilt{spare.value_or(IndexMetadata()), spare.has_value(), {}};
  IndexMetadata& index = rebuilt.metadata;
  std::map<std::string, Remains> remains = TRY(find_remains(job.storage, job.index));
  TRY(settle_incarnation(index, remains, job.clock.now()));
  if (index.exists()) {
    TRY(Rebuilder(job, rebuilt, std::move(remains[index.incarnation])).run());
  }
  // A running node may remember any revision that was lost, and no index has had a write every microsecond.
  const auto microseconds = std::chrono::floor<std::chrono::microseconds>(job.clock.now().time_since_epoch());
  index.revision = std::max<std::uint64_t>(index.revision + 1, microseconds.count());
  index.recent_operations.clear();
  return rebuilt;
}

}  // namespace millrace::repair
