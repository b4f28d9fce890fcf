#include "indexing/garbage.hpp"

#include <algorithm>
#include <set>

#include "ingest/shard_log.hpp"
#include "metastore/index_file.hpp"
#include "metastore/layout.hpp"
#include "metastore/spare.hpp"

namespace millrace::indexing {
namespace {

using metastore::IndexLocation;
using metastore::IndexMetadata;

/// Tells which files one revision of an index has no use for.
class Judge {
 public:
  Judge(const std::string& index, const IndexMetadata& metadata, Time cutoff)
      : metadata_(metadata), current_{index, metadata.incarnation} {
    for (const metastore::SplitMetadata& split : metadata.splits) {
      if (split.state == metastore::SplitState::marked_for_deletion && split.state_since <= cutoff) {
        expired_.split_ids.push_back(split.id);
      } else {
        kept_splits_.insert(current_.split_key(split.id));
      }
    }
    for (const auto& [incarnation, retired] : metadata.retired_incarnations) {
      if (retired.since <= cutoff) {
        expired_.incarnations.push_back(incarnation);
      }
    }
  }

  [[nodiscard]] const metastore::ForgetGarbage& expired() const { return expired_; }

  [[nodiscard]] bool is_garbage(const storage::ListedObject& file) const {
    const std::optional<ingest::SegmentName> segment = ingest::parse_segment_key(file.key);
    const std::optional<std::string> incarnation = incarnation_of(current_.index, file.key);
    if (!incarnation || (segment && file.size == ingest::seal_size)) {
      return false;
    }
    if (incarnation != current_.incarnation) {
      // A put can land after its incarnation has been collected and forgotten.
      return !metadata_.retired_incarnations.contains(*incarnation) ||
             std::ranges::contains(expired_.incarnations, *incarnation);
    }
    if (!segment) {
      return !kept_splits_.contains(file.key);
    }
    const metastore::Shard* shard = metadata_.find_shard(metastore::push_source_id, segment->shard);
    return shard == nullptr || segment->number < shard->checkpoint.offset;
  }

 private:
  const IndexMetadata& metadata_;
  IndexLocation current_;
  std::set<std::string> kept_splits_;
  metastore::ForgetGarbage expired_;
};

}  // namespace

Result<std::vector<storage::ListedObject>> list_index_files(storage::Storage& storage, const std::string& index) {
  return storage.list(index + '/');
}

std::optional<std::string> incarnation_of(const std::string& index, const std::string& key) {
  const std::size_t start = index.size() + 1;
  const IndexLocation location{index, key.substr(start, key.find('/', start) - start)};
  const std::string name = key.substr(key.rfind('/') + 1);
  const bool is_data = ingest::parse_segment_key(key) ? key == location.log_prefix() + name
                                                      : key == location.split_key(name.substr(0, name.rfind('.')));
  return is_data ? std::optional(location.incarnation) : std::nullopt;
}

Result<Swept> sweep(storage::Storage& storage, const std::string& index, std::span<const storage::ListedObject> files,
                    const IndexMetadata& metadata, Time now, Duration grace) {
  TRY(ingest::seal_retired_shards(storage, index, metadata, now));
  // A full disk must not stop the deletions, which may make room for the spare.
  const bool has_spare = metastore::renew_spare(storage, index, metadata).has_value();
  const Judge judge(index, metadata, now - grace);
  Swept swept{judge.expired()};
  std::vector<std::string> garbage;
  for (const storage::ListedObject& file : files) {
    if (judge.is_garbage(file)) {
      garbage.push_back(file.key);
      ++swept.files;
      swept.bytes += file.size;
    }
  }
  TRY(storage.remove_all(garbage));
  if (!has_spare) {
    TRY(metastore::renew_spare(storage, index, metadata));
  }
  return swept;
}

std::optional<Time> next_expiry(const IndexMetadata& metadata, Duration grace) {
  Time oldest = Time::max();
  for (const metastore::SplitMetadata& split : metadata.splits) {
    if (split.state == metastore::SplitState::marked_for_deletion) {
      oldest = std::min(oldest, split.state_since);
    }
  }
  for (const auto& [incarnation, retired] : metadata.retired_incarnations) {
    oldest = std::min(oldest, retired.since);
  }
  return oldest == Time::max() ? std::nullopt : std::optional(oldest + grace);
}

Result<Swept> collect_garbage(storage::Storage& storage, const std::string& index, const Clock& clock,
                              Randomness& randomness, Duration grace) {
  const std::vector<storage::ListedObject> files = TRY(list_index_files(storage, index));
  metastore::IndexFile file(index, storage, clock, randomness);
  TRY(file.commit({metastore::AbandonSplits{clock.now() - grace}}));
  Swept swept = TRY(sweep(storage, index, files, *file.metadata(), clock.now(), grace));
  TRY(file.commit({swept.forget}));
  return swept;
}

}  // namespace millrace::indexing
