#include "repair/verify.hpp"

#include <algorithm>
#include <map>

#include "indexing/stored_split.hpp"
#include "ingest/shard_log.hpp"
#include "metastore/index_file.hpp"
#include "splitindex/file/inspection.hpp"

namespace millrace::repair {
namespace {

using metastore::IndexLocation;
using metastore::SplitMetadata;

Result<> check_split(storage::Storage& storage, const IndexLocation& location, const SplitMetadata& recorded) {
  const auto split = TRY(indexing::open_stored(storage, location.split_key(recorded.id), recorded.footer));
  if (split->document_count() != recorded.document_count) {
    return fail(ErrorKind::damaged, "{} has {} documents in place of {}", split->name(), split->document_count(),
                recorded.document_count);
  }
  return splitindex::check_pages(*split);
}

Result<> check_splits(storage::Storage& storage, const IndexLocation& location, Findings& findings) {
  for (const SplitMetadata& split : findings.metadata.splits) {
    if (!split.is_published()) {
      continue;
    }
    if (const Result<> checked = check_split(storage, location, split)) {
      ++findings.sound_splits;
      findings.sound_documents += split.document_count;
    } else if (checked.error().kind == ErrorKind::damaged) {
      findings.splits.push_back({split.id, split.document_count, checked.error().message});
    } else {
      return fail(checked.error());
    }
  }
  return {};
}

Result<bool> is_seal(storage::Storage& storage, const storage::ListedObject& file) {
  return file.size == ingest::seal_size && ingest::decode_segment(TRY(storage.get(file.key)).bytes).has_value();
}

Result<> check_shard(storage::Storage& storage, const IndexLocation& location, const metastore::PartitionId& shard,
                     metastore::Position position, Findings& findings) {
  std::map<std::uint64_t, storage::ListedObject> files;
  for (storage::ListedObject& file : TRY(storage.list(location.log_prefix() + shard))) {
    if (const std::optional<ingest::SegmentName> name = ingest::parse_segment_key(file.key)) {
      files[name->number] = std::move(file);
    }
  }
  const ingest::ShardLog log(storage, location);
  while (!files.empty() && position.offset <= files.rbegin()->first) {
    const auto file = files.find(position.offset);
    if (file != files.end() && TRY(is_seal(storage, file->second))) {
      break;
    }
    if (const Result<ingest::Segment> segment = log.read(shard, position)) {
      ++findings.sound_segments;
      findings.sound_documents += ingest::count_documents(segment->batches);
      position = segment->end();
    } else if (segment.error().kind == ErrorKind::damaged) {
      const auto key = file != files.end() ? std::optional(file->second.key) : std::nullopt;
      findings.segments.push_back({shard, position, key, segment.error().message});
      ++position.offset;
    } else {
      return fail(segment.error());
    }
  }
  return {};
}

/// A running node deletes the files that it has finished with.
void keep_what_is_needed(Findings& findings, const metastore::IndexMetadata& latest) {
  std::erase_if(findings.splits, [&](const DamagedSplit& damaged) {
    const auto split = std::ranges::find(latest.splits, damaged.id, &SplitMetadata::id);
    return split == latest.splits.end() || !split->is_published();
  });
  std::erase_if(findings.segments, [&](const DamagedSegment& damaged) {
    const metastore::Shard* shard = latest.find_shard(metastore::push_source_id, damaged.shard);
    return shard == nullptr || damaged.position.offset < shard->checkpoint.offset;
  });
}

}  // namespace

std::vector<std::string> Findings::faults() const {
  std::vector<std::string> all;
  std::ranges::transform(splits, std::back_inserter(all), &DamagedSplit::fault);
  std::ranges::transform(segments, std::back_inserter(all), &DamagedSegment::fault);
  return all;
}

Result<Findings> verify(storage::Storage& storage, const std::string& index) {
  const SystemClock clock;
  SystemRandomness randomness;
  metastore::IndexFile file(index, storage, clock, randomness);
  TRY(file.load());
  Findings findings;
  findings.metadata = *file.metadata();
  if (findings.metadata.revision == 0) {
    return fail(ErrorKind::not_found, "no such index [{}]", index);
  }
  const IndexLocation location{index, findings.metadata.incarnation};
  for (const auto& [id, shard] : findings.metadata.shards_of(metastore::push_source_id)) {
    TRY(check_shard(storage, location, id, shard.checkpoint, findings));
  }
  TRY(check_splits(storage, location, findings));
  TRY(file.load());
  keep_what_is_needed(findings, *file.metadata());
  return findings;
}

}  // namespace millrace::repair
