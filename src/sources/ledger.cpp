#include "sources/ledger.hpp"

#include <algorithm>
#include <utility>

namespace millrace::sources {
namespace {

using metastore::CheckpointDelta;
using metastore::Position;

Progress progress_of(Position position) {
  return {position.offset, position.at_end};
}

}  // namespace

std::optional<CheckpointDelta> delta_of(const Chunk& chunk) {
  if (chunk.to == Progress{chunk.from}) {
    return std::nullopt;
  }
  return CheckpointDelta{
      chunk.partition, {.offset = chunk.from}, {.offset = chunk.to.offset, .at_end = chunk.to.finished}};
}

Ledger::Ledger(std::string source_id, metastore::Holder holder, metastore::MetadataPointer metadata)
    : source_id_(std::move(source_id)), holder_(std::move(holder)), metadata_(std::move(metadata)) {}

void Ledger::learn(metastore::MetadataPointer metadata) {
  const metastore::Source* source = metadata->find_source(source_id_);
  if (metadata->revision <= metadata_->revision || metadata->incarnation != metadata_->incarnation ||
      source == nullptr || source->epoch != metadata_->find_source(source_id_)->epoch) {
    return;
  }
  metadata_ = std::move(metadata);
  for (; !unpublished_.empty() && is_published(unpublished_.front()); unpublished_.pop_front()) {
    ++published_;
  }
}

std::map<std::string, Progress> Ledger::checkpoints() const {
  std::map<std::string, Progress> checkpoints;
  for (const auto& [partition, position] : metadata_->find_source(source_id_)->checkpoint) {
    checkpoints[partition] = progress_of(position);
  }
  return checkpoints;
}

metastore::Operation Ledger::opening(const std::vector<std::string>& partitions) const {
  if (uses_shards()) {
    return metastore::OpenShards{source_id_, partitions, holder_};
  }
  return metastore::Read{};
}

// The queue shows a message again only when its holder has stopped keeping it hidden, so there is no one to wait for.
std::optional<metastore::Operation> Ledger::takeover(const std::vector<std::string>& partitions) const {
  metastore::AcquireShards acquire{source_id_, {}, holder_};
  for (const std::string& partition : partitions) {
    const metastore::Shard* shard = metadata_->find_shard(source_id_, partition);
    if (shard != nullptr && shard->holder != holder_ && !shard->checkpoint.at_end) {
      acquire.tokens[partition] = shard->holder.token;
    }
  }
  if (acquire.tokens.empty()) {
    return std::nullopt;
  }
  return acquire;
}

Outlet::Claim Ledger::grant(const std::string& partition) {
  const auto last =
      std::ranges::find(unpublished_.rbegin(), unpublished_.rend(), partition, &CheckpointDelta::partition);
  const Position position = last != unpublished_.rend() ? last->to : metadata_->position_of(source_id_, partition);
  if (position.at_end) {
    return progress_of(position);
  }
  const metastore::Shard* shard = metadata_->find_shard(source_id_, partition);
  const bool is_ours = !uses_shards() || (shard != nullptr && shard->holder == holder_);
  if (!is_ours || !claimed_.insert(partition).second) {
    return std::nullopt;
  }
  return progress_of(position);
}

void Ledger::record(const Chunk& chunk) {
  if (std::optional<CheckpointDelta> delta = delta_of(chunk)) {
    unpublished_.push_back(std::move(*delta));
  }
  if (chunk.to.finished) {
    release(chunk.partition);
  }
}

bool Ledger::uses_shards() const {
  return metastore::uses_shards(metadata_->find_source(source_id_)->type);
}

bool Ledger::is_published(const CheckpointDelta& delta) const {
  // Only a shard that is published to its end is pruned.
  const bool pruned = uses_shards() && metadata_->find_shard(source_id_, delta.partition) == nullptr;
  return pruned || metadata_->position_of(source_id_, delta.partition) >= delta.to;
}

}  // namespace millrace::sources
