#include "metastore/catalog.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

#include "metastore/layout.hpp"

namespace millrace::metastore {
namespace {

using SplitsPointer = std::shared_ptr<const std::vector<PublishedSplit>>;

/// Gives `shown` again if the same splits are published, as they are after most changes.
SplitsPointer published_splits(const std::string& index, const IndexMetadata& metadata, const SplitsPointer& shown) {
  std::vector<const SplitMetadata*> published;
  for (const SplitMetadata& split : metadata.splits) {
    if (split.is_published()) {
      published.push_back(&split);
    }
  }
  if (shown && std::ranges::equal(published, *shown, {}, &SplitMetadata::id, &PublishedSplit::id)) {
    return shown;
  }
  const IndexLocation location{index, metadata.incarnation};
  const auto splits = std::make_shared<std::vector<PublishedSplit>>();
  splits->reserve(published.size());
  for (const SplitMetadata* split : published) {
    splits->push_back({split->id, location.split_key(split->id), split->footer, split->document_count,
                       split->time_bounds, split->tags});
  }
  return splits;
}

void report_retired(const std::vector<PublishedSplit>& before, const std::vector<PublishedSplit>& after,
                    const Catalog::Retired& retired) {
  absl::flat_hash_set<std::string_view> kept(after.size());
  for (const PublishedSplit& split : after) {
    kept.insert(split.key);
  }
  for (const PublishedSplit& split : before) {
    if (!kept.contains(split.key)) {
      retired(split.key);
    }
  }
}

}  // namespace

/// A node publishes its runs whole. A shard leaves the table only when all of it is published.
bool is_published(const std::vector<CheckpointDelta>& deltas, const IndexMetadata& metadata) {
  return std::ranges::any_of(deltas, [&](const CheckpointDelta& delta) {
    const Shard* shard = metadata.find_shard(push_source_id, delta.partition);
    return shard == nullptr || delta.from < shard->checkpoint;
  });
}

std::shared_ptr<const std::vector<std::string>> Catalog::names() const {
  const std::lock_guard lock(mutex_);
  return names_;
}

std::shared_ptr<const AliasTable> Catalog::aliases() const {
  const std::lock_guard lock(mutex_);
  return aliases_;
}

Result<SnapshotPointer> Catalog::snapshot(std::string_view index) const {
  const std::lock_guard lock(mutex_);
  return look_up(index);
}

void Catalog::when_ready(std::string_view index, Callback<SnapshotPointer> done) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(index);
  if (found != entries_.end() && found->second.is_listed() && found->second.replaying) {
    found->second.waiters.push_back(std::move(done));
    return;
  }
  Result<SnapshotPointer> outcome = look_up(index);
  lock.unlock();
  done(std::move(outcome));
}

Result<MetadataPointer> Catalog::metadata(std::string_view index) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(index);
  if (found != entries_.end() && found->second.metadata && found->second.metadata->exists()) {
    return found->second.metadata;
  }
  return fail(look_up(index).error());
}

void Catalog::set_metadata(const std::string& index, MetadataPointer metadata) {
  const Result<SnapshotPointer> shown = snapshot(index);
  SplitsPointer splits = published_splits(index, *metadata, shown ? (*shown)->splits : nullptr);
  std::shared_ptr<const Deletions> deletions = pending_deletions(index, *metadata);
  const SplitsPointer published = splits;
  std::shared_ptr<const Retired> retired;
  update(index, [&](Entry& entry) {
    retired = retired_.lock();
    if (!entry.metadata || !metadata->exists()) {
      entry.failure.reset();
    }
    entry.replaying = entry.replaying && metadata->exists();
    entry.metadata.swap(metadata);
    entry.splits.swap(splits);
    entry.deletions.swap(deletions);
  });
  if (retired && splits && splits != published) {
    report_retired(*splits, *published, *retired);
  }
}

void Catalog::watch_splits(std::weak_ptr<const Retired> retired) {
  const std::lock_guard lock(mutex_);
  retired_ = std::move(retired);
}

void Catalog::set_runs(const std::string& index, std::vector<FreshRun> runs) {
  update(index, [&](Entry& entry) { entry.runs.swap(runs); });
}

void Catalog::set_taking_over(const std::string& index, bool is_taking_over) {
  update(index, [&](Entry& entry) { entry.taking_over = is_taking_over; });
}

void Catalog::begin_replay(const std::string& index) {
  update(index, [](Entry& entry) {
    entry.replaying = true;
    entry.taking_over = false;
    entry.failure.reset();
  });
}

void Catalog::end_replay(const std::string& index) {
  update(index, [](Entry& entry) {
    entry.replaying = false;
    entry.failure.reset();
  });
}

void Catalog::fail_replay(const std::string& index, Error failure) {
  update(index, [&](Entry& entry) {
    if (std::exchange(entry.replaying, false)) {
      entry.failure = std::move(failure);
    }
  });
}

void Catalog::set_failure(const std::string& index, Error failure) {
  update(index, [&](Entry& entry) {
    entry.replaying = false;
    entry.failure = std::move(failure);
  });
}

std::uint64_t Catalog::fresh_bytes() const {
  const std::lock_guard lock(mutex_);
  return fresh_bytes_;
}

void Catalog::Entry::take_snapshot(const std::string& name) {
  if (!metadata) {
    return;
  }
  std::erase_if(runs, [&](const FreshRun& run) { return is_published(run.deltas, *metadata); });
  fresh_bytes = 0;
  for (const FreshRun& run : runs) {
    fresh_bytes += run.size;
  }
  snapshot = std::make_shared<const IndexSnapshot>(
      IndexSnapshot{name, metadata->revision, splits, runs, deletions, metadata, taking_over});
}

void Catalog::update(const std::string& index, const std::function<void(Entry&)>& change) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[index];
  const SnapshotPointer previous = entry.snapshot;  // Freed after the lock is released.
  const MetadataPointer before = entry.metadata;
  const bool was_listed = entry.is_listed();
  fresh_bytes_ -= entry.fresh_bytes;
  change(entry);
  entry.take_snapshot(index);
  fresh_bytes_ += entry.fresh_bytes;
  if (entry.is_listed() != was_listed || (entry.metadata && (!before || before->aliases != entry.metadata->aliases))) {
    list_names();
  }
  std::vector<Callback<SnapshotPointer>> waiters;
  if (!entry.replaying) {
    waiters.swap(entry.waiters);
  }
  const Result<SnapshotPointer> outcome = look_up(index);
  lock.unlock();
  for (const auto& waiter : waiters) {
    waiter(outcome);
  }
}

void Catalog::list_names() {
  std::vector<std::string> names;
  AliasTable aliases;
  for (const auto& [name, entry] : entries_) {
    if (entry.is_listed()) {
      names.push_back(name);
    }
    if (!entry.metadata) {
      continue;
    }
    for (const auto& [alias, options] : entry.metadata->aliases) {
      aliases[alias].push_back(name);
    }
  }
  aliases_ = std::make_shared<const AliasTable>(std::move(aliases));
  names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
}

Result<SnapshotPointer> Catalog::look_up(std::string_view index) const {
  const auto found = entries_.find(index);
  if (found == entries_.end() || !found->second.is_listed()) {
    return fail(ErrorKind::not_found, "no such index [{}]", index);
  }
  const Entry& entry = found->second;
  if (entry.failure) {
    return fail(*entry.failure);
  }
  if (entry.replaying) {
    return fail(ErrorKind::unavailable, "index [{}] is replaying its log", index);
  }
  return entry.snapshot;
}

}  // namespace millrace::metastore
