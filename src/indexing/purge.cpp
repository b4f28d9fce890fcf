#include "indexing/purge.hpp"

#include <algorithm>

#include "metastore/deletion.hpp"

namespace millrace::indexing {

using metastore::SplitMetadata;

const SplitMetadata* next_to_purge(const metastore::IndexMetadata& index, const std::set<std::string>& set_aside) {
  const auto found = std::ranges::find_if(index.splits, [&](const SplitMetadata& split) {
    return index.awaits_purge(split) && !set_aside.contains(split.id);
  });
  return found != index.splits.end() ? &*found : nullptr;
}

Result<PurgeStep> purge(SplitFactory factory, const metastore::IndexMetadata& index, const SplitMetadata& split) {
  const splitindex::Query deleted = TRY(metastore::deleted_after(split.purged_up_to, factory.location.index, index));
  const auto may_match = [&](const SplitMetadata& other) {
    return splitindex::may_match(deleted, other.time_bounds) && metastore::tags_may_match(deleted, other.tags);
  };
  PurgeStep step{{index.last_delete_task(), {}, {}}};
  for (const SplitMetadata& other : index.splits) {
    if (index.awaits_purge(other) && other.purged_up_to == split.purged_up_to && !may_match(other)) {
      step.record.untouched.push_back(other.id);
    }
  }
  const std::uint64_t count = may_match(split) ? TRY(factory.count(split, deleted)) : 0;
  if (count == 0 || count == split.document_count) {
    (count == 0 ? step.record.untouched : step.record.emptied).push_back(split.id);
    return step;
  }
  factory.source_id = split.provenance.source_id;
  factory.node_id = split.provenance.node_id;
  factory.left_out = deleted;
  step.rewritten = TRY(factory.merge({&split, 1}));
  step.rewritten->files.front().metadata.purged_up_to = step.record.task;
  return step;
}

}  // namespace millrace::indexing
