#include "repair/split_choice.hpp"

#include <algorithm>
#include <set>

namespace millrace::repair {
namespace {

using metastore::CheckpointDelta;
using splitindex::DocumentId;
using splitindex::IdRange;
using Splits = std::vector<const FoundSplit*>;

class ClaimedIds {
 public:
  /// Gives the parts of the ranges that were claimed before.
  std::vector<IdRange> claim(std::span<const IdRange> ranges) {
    std::vector<IdRange> repeated;
    for (const IdRange& range : ranges) {
      IdRange joined = range;
      auto met = firsts_by_end_.upper_bound(range.first);
      for (; met != firsts_by_end_.end() && met->second < range.end; met = firsts_by_end_.erase(met)) {
        repeated.push_back({std::max(range.first, met->second), std::min(range.end, met->first)});
        joined = {std::min(joined.first, met->second), std::max(joined.end, met->first)};
      }
      firsts_by_end_[joined.end] = joined.first;
    }
    return repeated;
  }

 private:
  std::map<DocumentId, DocumentId> firsts_by_end_;
};

const std::string& source_of(const FoundSplit& split) {
  return split.metadata.provenance.source_id;
}

template <class Relation>
bool any_delta_pair(const FoundSplit& left, const FoundSplit& right, Relation relation) {
  return source_of(left) == source_of(right) &&
         std::ranges::any_of(left.annotation.deltas, [&](const CheckpointDelta& one) {
           return std::ranges::any_of(right.annotation.deltas, [&](const CheckpointDelta& other) {
             return one.partition == other.partition && relation(one, other);
           });
         });
}

/// The splits of one package have the same deltas, and ids of one origin.
bool is_second_reading(const FoundSplit& split, const FoundSplit& kept) {
  const bool are_siblings = split.annotation.deltas == kept.annotation.deltas && !kept.ids.empty() &&
                            split.ids.front().first.origin == kept.ids.front().first.origin;
  return !are_siblings && any_delta_pair(split, kept, [](const auto& one, const auto& other) {
    return one.from < other.to && other.from < one.to;
  });
}

/// Of the splits that are later than the spare, those whose reading counts.
Splits first_readings(std::span<const FoundSplit> found, const std::set<std::string>& parents,
                      const metastore::IndexMetadata& spare) {
  Splits kept;
  std::multimap<std::pair<bool, Time>, const FoundSplit*, std::greater<>> in_doubt;
  for (const FoundSplit& split : found) {
    if (split.metadata.is_published()) {
      continue;
    }
    if (source_of(split) == metastore::push_source_id || !split.annotation.parents.empty() ||
        parents.contains(split.metadata.id)) {
      kept.push_back(&split);
      continue;
    }
    const bool is_continued = std::ranges::any_of(found, [&](const FoundSplit& next) {
      return any_delta_pair(split, next, [](const auto& one, const auto& other) { return one.to == other.from; });
    });
    in_doubt.emplace(std::pair(is_continued, split.metadata.provenance.first_arrival), &split);
  }
  for (const auto& entry : in_doubt) {
    const FoundSplit& split = *entry.second;
    const auto is_behind = [&](const CheckpointDelta& delta) {
      return delta.from < spare.position_of(source_of(split), delta.partition);
    };
    if (std::ranges::none_of(split.annotation.deltas, is_behind) &&
        std::ranges::none_of(kept, [&](const FoundSplit* other) { return is_second_reading(split, *other); })) {
      kept.push_back(&split);
    }
  }
  return kept;
}

std::uint64_t count_ids(std::span<const IdRange> ranges) {
  std::uint64_t count = 0;
  for (const IdRange& range : ranges) {
    count += range.end.sequence - range.first.sequence;
  }
  return count;
}

}  // namespace

Choice choose_splits(std::span<const FoundSplit> found, const metastore::IndexMetadata& spare,
                     std::span<const IdRange> in_log) {
  std::set<std::string> parents;
  for (const FoundSplit& split : found) {
    parents.insert(split.annotation.parents.begin(), split.annotation.parents.end());
  }
  Choice choice;
  Splits candidates = first_readings(found, parents, spare);
  for (const FoundSplit* split : candidates) {
    for (const CheckpointDelta& delta : split->annotation.deltas) {
      metastore::Position& position = choice.progress[source_of(*split)][delta.partition];
      position = std::max(position, delta.to);
    }
  }
  for (const FoundSplit& split : found) {
    if (split.metadata.is_published()) {
      candidates.push_back(&split);
    }
  }
  std::erase_if(candidates, [&](const FoundSplit* split) { return parents.contains(split->metadata.id); });
  std::ranges::stable_sort(candidates, std::greater<>(), [](const FoundSplit* split) {
    return std::pair(split->metadata.is_published(), split->metadata.document_count);
  });

  ClaimedIds claimed;
  claimed.claim(in_log);
  for (const FoundSplit* split : candidates) {
    std::vector<IdRange> repeated = claimed.claim(split->ids);
    if (count_ids(repeated) < split->metadata.document_count) {
      choice.splits.push_back({split, std::move(repeated)});
    }
  }
  std::ranges::stable_sort(choice.splits, {},
                           [](const ChosenSplit& chosen) { return chosen.split->metadata.provenance.first_arrival; });
  return choice;
}

}  // namespace millrace::repair
