#include "actors/indexing/push_source.hpp"

#include <optional>
#include <vector>

#include "actors/indexing/shard_recovery.hpp"
#include "actors/runtime/in_place.hpp"
#include "actors/runtime/spawn.hpp"
#include "base/catching.hpp"

namespace millrace::actors {
namespace {

using metastore::MetadataPointer;

constexpr Metric acknowledged_documents{"millrace_acknowledged_documents_total", "Documents written to a log."};

class PushSourceState {
 public:
  PushSourceState(Self self, PushSourceConfig config)
      : self_(self),
        context_(std::move(config.context)),
        indexer_(std::move(config.indexer)),
        planner_(std::move(config.planner)),
        log_(services().storage, context_.location),
        recovery_(self, context_, indexer_, [this] { advance(); }),
        metadata_(context_.metadata) {
    if (!config.is_restart) {
      begin();
      return;
    }
    // The last generation may have left a change with the metastore, such as the taking of another node's shard.
    self_.ask(context_.metastore, Commit{{metastore::Read{}}}, [this](const Result<MetadataPointer>& read) {
      handle(MetadataChanged{read.value_or(metadata_)});
      begin();
    });
  }

  void handle(Append append) {
    if (!drained_) {
      queue_.push(std::move(append));
      advance();
    }
  }

  void handle(Sync sync) {
    syncs_.push_back(std::move(sync));
    advance();
  }

  void handle(Drain drain) {
    drained_ = std::move(drain.done);
    advance();
  }

  void handle(const PeersSeen& peers) { recover(peers.leases.get()); }

  void handle(MetadataChanged changed) {
    if (changed.metadata->revision <= metadata_->revision) {
      return;
    }
    metadata_ = std::move(changed.metadata);
    if (!origin_) {
      return;
    }
    const metastore::Shard* shard = metadata_->find_shard(context_.source_id, ingest::shard_id_of(*origin_));
    if (shard == nullptr || shard->holder != context_.holder) {
      self_.quit({ErrorKind::conflict, fmt::format("shard {} has been taken over", ingest::shard_id_of(*origin_))});
    } else {
      truncate(ingest::shard_id_of(*origin_), shard->checkpoint.offset);
    }
  }

 private:
  [[nodiscard]] const Services& services() const { return context_.services; }

  void begin() {
    has_begun_ = true;
    recover(nullptr);
    advance();
  }

  void recover(const metastore::Leases* peers) {
    if (!has_begun_ || !recovery_.is_idle() || (drained_ && recovered_)) {
      return;
    }
    auto tokens = ingest::abandoned_shards(metadata_->shards_of(context_.source_id), context_.holder, peers,
                                           services().clock.now(), services().config.lease);
    if (!tokens.empty()) {
      recovery_.take_over(std::move(tokens));
    }
  }

  void advance() {
    if (!has_begun_ || (!recovered_ && recovery_.is_replaying())) {
      return;
    }
    if (!std::exchange(recovered_, true)) {
      context_.end_replay();
    }
    for (const Sync& sync : std::exchange(syncs_, {})) {
      forward(sync);
    }
    if (busy_) {
      return;
    }
    if (!queue_.empty()) {
      origin_ ? write_segment(*origin_) : open_shard();
    } else if (drained_ && recovery_.is_idle()) {
      finish(*drained_);
    }
  }

  void forward(const Sync& sync) {
    if (sync.until == Sync::Until::searchable) {
      self_.ask(indexer_, Refresh{}, self_.or_quit([done = sync.done] { done({}); }));
      return;
    }
    self_.ask(indexer_, Flush{}, self_.or_quit([this, done = sync.done] {
      tell(planner_, Settle{});
      done({});
    }));
  }

  void open_shard() {
    busy_ = true;
    const std::uint64_t origin = ingest::new_origin(services().clock.now(), services().randomness);
    const metastore::OpenShards open{context_.source_id, {ingest::shard_id_of(origin)}, context_.holder};
    self_.ask(context_.metastore, context_.commit(open), self_.or_quit([this, origin](const MetadataPointer& opened) {
      handle(MetadataChanged{opened});
      const metastore::Shard* shard = opened->find_shard(context_.source_id, ingest::shard_id_of(origin));
      if (shard != nullptr && shard->holder == context_.holder) {
        origin_ = origin;
        close_when_quiet();
      }
      busy_ = false;
      advance();
    }));
  }

  /// In a cluster, each search asks every node that holds a shard.
  void close_when_quiet() {
    if (services().cluster == nullptr) {
      return;
    }
    self_.after(services().config.quiet_period, [this, seen = position_] {
      const bool is_quiet = position_ == seen && !busy_ && !truncating_ && recovery_.is_idle();
      if (origin_) {
        is_quiet ? close_shard() : close_when_quiet();
      }
    });
  }

  void close_shard() {
    recovery_.close(ingest::shard_id_of(*std::exchange(origin_, std::nullopt)), std::exchange(first_segment_, 0),
                    std::exchange(position_, {}));
  }

  void write_segment(std::uint64_t origin) {
    busy_ = true;
    writing_ = queue_.take_segment(origin, position_, services().clock.now());
    const auto done = self_.callback(
        [this](const Result<>& written) { on_written(*std::exchange(writing_, std::nullopt), written); });
    services().pools.io.post(
        [log = log_, segment = writing_->segment, compressed = std::move(writing_->compressed), done] {
          const Result<> written = catching([&] { return log.append(segment, compressed); });
          run_in_place([&] { done(written); });
        });
  }

  void on_written(ingest::SegmentWrite write, const Result<>& written) {
    if (!written) {
      write.refuse(written.error());
      self_.quit(written.error());
      return;
    }
    position_ = write.segment.end();
    ingest::SourceBatch batch = write.segment.for_indexer();
    batch.reservations = std::move(write.reservations);
    services().metrics.count(acknowledged_documents, {{"index", context_.location.index}},
                             static_cast<double>(batch.document_count()));
    // The reservations hold writers back, so there is no need to wait for credit.
    self_.ask(indexer_, IndexBatch{std::move(batch)}, self_.or_quit([] {}));
    write.acknowledge();
    busy_ = false;
    advance();
  }

  /// The janitor deletes whatever this fails to.
  void truncate(const metastore::PartitionId& shard, std::uint64_t end) {
    if (truncating_ || first_segment_ >= end) {
      return;
    }
    truncating_ = true;
    self_.offload(
        services().pools.io,
        [log = log_, shard, from = std::exchange(first_segment_, end), end] { return log.truncate(shard, from, end); },
        [this, shard](const Result<>& /*deleted*/) {
          truncating_ = false;
          if (origin_) {
            truncate(shard, metadata_->position_of(context_.source_id, shard).offset);
          }
          advance();
        });
  }

  void finish(const Completion<>& drained) {
    if (origin_) {
      close_shard();
    } else if (!truncating_) {
      drained({});
    }
  }

  Self self_;
  PipelineContext context_;
  Indexer indexer_;
  MergePlanner planner_;
  ingest::ShardLog log_;
  ShardRecovery recovery_;
  MetadataPointer metadata_;
  bool has_begun_ = false;
  bool recovered_ = false;

  std::optional<std::uint64_t> origin_;  ///< Of the shard that it writes to.
  metastore::Position position_;
  std::uint64_t first_segment_ = 0;  ///< Those before it have been deleted.
  bool truncating_ = false;

  ingest::AppendQueue queue_;
  bool busy_ = false;  ///< Opening the shard, or writing a segment.
  std::optional<ingest::SegmentWrite> writing_;
  std::vector<Sync> syncs_;
  std::optional<Completion<>> drained_;
};

}  // namespace

PushSource spawn_push_source(caf::actor_system& system, std::string path, PushSourceConfig config) {
  return spawn<PushSource, PushSourceState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
