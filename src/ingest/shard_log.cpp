#include "ingest/shard_log.hpp"

#include <algorithm>
#include <charconv>

namespace millrace::ingest {
namespace {

using metastore::PartitionId;
using metastore::Position;

/// Each attempt that fails has lost a race to the shard's writer, which stops when it next tries to publish.
constexpr int max_seal_attempts = 64;

/// Fixed widths make the order of keys that of numbers.
std::string file_name(const SegmentName& name) {
  return fmt::format("{}-{:012}.segment", name.shard, name.number);
}

std::uint64_t leading_number(std::string_view text, int base) {
  std::uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number, base);
  return number;
}

}  // namespace

std::optional<SegmentName> parse_segment_key(std::string_view key) {
  const std::string_view text = key.substr(key.rfind('/') + 1);
  SegmentName name{shard_id_of(leading_number(text, 16)), leading_number(text.substr(text.find('-') + 1), 10)};
  return text == file_name(name) ? std::optional(name) : std::nullopt;
}

Result<> ShardLog::append(const Segment& segment, std::span<const std::string> compressed_batches) const {
  const std::string key = key_of({shard_id_of(segment.origin), segment.position.offset});
  TRY(storage_->put_if(key, encode_segment(segment, compressed_batches), std::nullopt));
  return {};
}

Result<LogEnd> ShardLog::end_of(const PartitionId& shard, Position checkpoint) const {
  LogEnd end{checkpoint.offset};
  for (const storage::ListedObject& object : TRY(storage_->list(prefix_ + shard))) {
    const std::optional<SegmentName> name = parse_segment_key(object.key);
    if (!name || name->number < checkpoint.offset) {
      continue;
    }
    if (object.size == seal_size) {
      TRY(load(object.key));  // A segment that was cut to this size is no seal.
      return LogEnd{name->number, true};
    }
    end.number = name->number + 1;
  }
  return end;
}

Result<std::uint64_t> ShardLog::seal(const PartitionId& shard, Position checkpoint, Time now) const {
  for (int attempt = 0; attempt < max_seal_attempts; ++attempt) {
    const LogEnd end = TRY(end_of(shard, checkpoint));
    const Result<> written = end.is_sealed ? Result<>() : append({leading_number(shard, 16), {end.number, 0}, now}, {});
    if (written) {
      return end.number;
    }
    if (written.error().kind != ErrorKind::conflict) {
      return fail(written.error());
    }
  }
  return fail(ErrorKind::unavailable, "cannot seal shard {}: its writer keeps ahead", shard);
}

Result<Segment> ShardLog::read(const PartitionId& shard, Position position) const {
  const std::string key = key_of({shard, position.offset});
  Segment segment = TRY(load(key));
  // A repair leaves a gap in the count of documents.
  const bool follows = segment.position.offset == position.offset && segment.position.record >= position.record;
  if (shard_id_of(segment.origin) != shard || !follows || segment.batches.empty()) {
    return fail(ErrorKind::damaged, "{} does not follow the segment before it", key);
  }
  return segment;
}

Result<> ShardLog::truncate(const PartitionId& shard, std::uint64_t from, std::uint64_t to) const {
  std::vector<std::string> keys;
  for (std::uint64_t number = from; number < to; ++number) {
    keys.push_back(key_of({shard, number}));
  }
  return storage_->remove_all(keys);
}

std::string ShardLog::key_of(const SegmentName& name) const {
  return prefix_ + file_name(name);
}

Result<Segment> ShardLog::load(const std::string& key) const {
  const Result<storage::VersionedBytes> stored = storage_->get(key);
  if (!stored) {
    return stored.error().kind == ErrorKind::not_found ? fail(ErrorKind::damaged, "{} is missing from the log", key)
                                                       : fail(stored.error());
  }
  Result<Segment> segment = decode_segment(stored->bytes);
  if (!segment) {
    return fail(segment.error().kind, "cannot read {}: {}", key, segment.error().message);
  }
  return segment;
}

std::map<PartitionId, std::string> abandoned_shards(const metastore::Shards& shards, const metastore::Holder& taker,
                                                    const metastore::Leases* peers, Time now, Duration lease) {
  const auto has_lapsed = [&](const metastore::Shard& shard) {
    const auto found = peers->find(shard.holder.node_id);
    return (found == peers->end() || found->second <= now) && shard.updated_at + lease <= now;
  };
  std::map<PartitionId, std::string> tokens;
  for (const auto& [id, shard] : shards) {
    const bool is_own = shard.holder.node_id == taker.node_id || shard.holder.node_id.empty();
    if (is_own ? shard.holder != taker : peers != nullptr && has_lapsed(shard)) {
      tokens[id] = shard.holder.token;
    }
  }
  return tokens;
}

Result<> seal_retired_shards(storage::Storage& storage, const std::string& index,
                             const metastore::IndexMetadata& metadata, Time now) {
  for (const auto& [incarnation, retired] : metadata.retired_incarnations) {
    const ShardLog log(storage, {index, incarnation});
    for (const auto& [id, shard] : retired.push_shards) {
      TRY(log.seal(id, shard.checkpoint, now));
    }
  }
  return {};
}

}  // namespace millrace::ingest
