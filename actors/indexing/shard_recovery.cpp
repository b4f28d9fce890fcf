#include "actors/indexing/shard_recovery.hpp"

namespace millrace::actors {

using metastore::MetadataPointer;
using metastore::PartitionId;

ShardRecovery::ShardRecovery(Self self, const PipelineContext& context, Indexer indexer,
                             std::function<void()> on_progress)
    : self_(self),
      context_(context),
      indexer_(std::move(indexer)),
      log_(context.services.storage, context.location),
      on_progress_(std::move(on_progress)) {}

void ShardRecovery::take_over(std::map<PartitionId, std::string> tokens) {
  phase_ = Phase::replaying;
  context_.set_taking_over(true);
  self_.ask(context_.metastore, context_.commit(metastore::AcquireShards{context_.source_id, tokens, context_.holder}),
            std::bind_front(&ShardRecovery::on_acquired, this, tokens));
}

void ShardRecovery::on_acquired(const std::map<PartitionId, std::string>& tokens,
                                const Result<MetadataPointer>& acquired) {
  if (!acquired) {
    write_failure_ = acquired.error();
  } else if (auto missed =
                 ingest::abandoned_shards((*acquired)->shards_of(context_.source_id), context_.holder, nullptr, {}, {});
             !missed.empty()) {
    // A write of an earlier generation's has landed in between.
    missed.insert(tokens.begin(), tokens.end());
    take_over(std::move(missed));
    return;
  }
  for (const auto& [id, shard] : acquired.value_or(context_.metadata)->shards_of(context_.source_id)) {
    if (tokens.contains(id) && (shard.holder == context_.holder || !acquired)) {
      to_replay_.push_back({id, shard.checkpoint.offset, shard.checkpoint});
    }
  }
  seal_next();
}

void ShardRecovery::close(const PartitionId& shard, std::uint64_t first_segment, metastore::Position end) {
  to_close_.push_back({shard, first_segment, end});
  publish();
}

void ShardRecovery::seal_next() {
  if (to_replay_.empty()) {
    self_.ask(indexer_, Refresh{}, self_.or_quit([this] { on_replayed(); }));
    return;
  }
  Executor& io = context_.services.pools.io;
  const Stretch& next = to_replay_.front();
  if (write_failure_) {
    self_.offload(
        io, [log = log_, next] { return log.end_of(next.shard, next.position); },
        self_.or_quit([this](const ingest::LogEnd& end) { replay_until(end.number); }));
    return;
  }
  self_.offload(
      io, [log = log_, next, now = context_.services.clock.now()] { return log.seal(next.shard, next.position, now); },
      std::bind_front(&ShardRecovery::on_sealed, this));
}

void ShardRecovery::on_sealed(const Result<std::uint64_t>& seal) {
  if (!seal) {
    write_failure_ = seal.error();
    seal_next();
    return;
  }
  const Stretch& sealed = to_replay_.front();
  context_.services.log.info(
      "shard taken over",
      {{"index", context_.location.index}, {"shard", sealed.shard}, {"segments", *seal - sealed.first_segment}});
  replay_until(*seal);
}

void ShardRecovery::on_replayed() {
  if (write_failure_) {
    context_.end_replay();
    self_.quit(*write_failure_);
    return;
  }
  context_.set_taking_over(false);
  publish();
  on_progress_();
}

void ShardRecovery::replay_until(std::uint64_t seal) {
  if (to_replay_.front().position.offset == seal) {
    to_close_.push_back(std::move(to_replay_.front()));
    to_replay_.pop_front();
    seal_next();
    return;
  }
  self_.offload(
      context_.services.pools.io,
      [log = log_, next = to_replay_.front()] { return log.read(next.shard, next.position); },
      self_.or_quit([this, seal](const ingest::Segment& segment) {
        ingest::SourceBatch batch = segment.for_indexer();
        batch.deltas.front().from = std::exchange(to_replay_.front().position, segment.end());
        self_.ask(indexer_, IndexBatch{std::move(batch)}, self_.or_quit([this, seal] { replay_until(seal); }));
      }));
}

void ShardRecovery::publish() {
  phase_ = Phase::closing;
  self_.ask(indexer_, Flush{}, self_.or_quit([this] { close_next(); }));
}

void ShardRecovery::close_next() {
  if (to_close_.empty()) {
    phase_ = Phase::idle;
    on_progress_();
    return;
  }
  const Stretch done = std::move(to_close_.front());
  to_close_.pop_front();
  const auto truncate = [log = log_, done] {
    return log.truncate(done.shard, done.first_segment, done.position.offset);
  };
  self_.ask(
      context_.metastore,
      context_.commit(metastore::CloseShard{context_.source_id, done.shard, context_.holder.token, done.position}),
      self_.or_quit([this, truncate](const MetadataPointer& /*closed*/) {
        // The janitor deletes whatever this fails to.
        self_.offload(context_.services.pools.io, truncate, [this](const Result<>& /*deleted*/) { close_next(); });
      }));
}

}  // namespace millrace::actors
