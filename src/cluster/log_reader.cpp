#include "cluster/log_reader.hpp"

#include <algorithm>

#include "base/catching.hpp"
#include "base/join.hpp"
#include "ingest/shard_log.hpp"

namespace millrace::cluster {
namespace {

constexpr std::chrono::seconds kept_unused{15};
/// Bounds how much is in memory before it is a run.
constexpr std::uint64_t segments_at_once = 32;

}  // namespace

/// One log from one checkpoint on. Whoever asks during a round is answered by the next.
class LogReader::Reading : public std::enable_shared_from_this<Reading> {
 public:
  Reading(const Config& config, const metastore::IndexLocation& location, metastore::PartitionId shard,
          metastore::Position checkpoint)
      : config_(config),
        log_(config.storage, location),
        factory_{location, {}, {}, {}, config.storage, config.randomness, config.pages, {}, {}},
        shard_(std::move(shard)),
        contents_{{}, checkpoint.offset} {}

  void ask(Callback<LogContents> done) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(done));
    if (answering_.empty()) {
      start_round();
    }
  }

 private:
  void start_round() {
    answering_.swap(waiting_);
    config_.io.post([self = shared_from_this()] {
      const Result<ingest::LogEnd> end = self->log_.end_of(self->shard_, {self->contents_.end});
      end ? self->read_until(end->number) : self->finish(fail(end.error()));
    });
  }

  void read_until(std::uint64_t end) {
    const std::uint64_t first = contents_.end;
    const std::uint64_t count = std::min(end - first, segments_at_once);
    if (count == 0) {
      finish(contents_);
      return;
    }
    const Join<ingest::Segment> all(count, [self = shared_from_this(), end](auto segments) {
      self->config_.heavy.post([self, end, segments = std::move(segments)]() mutable {
        const Result<> sealed =
            catching([&]() -> Result<> { return self->seal(TRY(all_values(std::move(segments)))); });
        sealed ? self->read_until(end) : self->finish(fail(sealed.error()));
      });
    });
    for (std::uint64_t place = 0; place < count; ++place) {
      config_.io.post([log = log_, name = ingest::SegmentName{shard_, first + place}, done = all.place(place)] {
        done(log.read(name));
      });
    }
  }

  Result<> seal(const std::vector<ingest::Segment>& segments) {
    std::vector<ingest::SourceBatch> batches;
    std::ranges::transform(segments, std::back_inserter(batches), &ingest::Segment::for_indexer);
    const indexing::Run run = TRY(factory_.seal(batches));
    for (const indexing::RunPart& part : run.parts) {
      contents_.runs.push_back({part.split, part.metadata.time_bounds, part.metadata.size()});
    }
    contents_.end += segments.size();
    return {};
  }

  void finish(const Result<LogContents>& outcome) {
    std::unique_lock lock(mutex_);
    const auto answered = std::exchange(answering_, {});
    if (!waiting_.empty()) {
      start_round();
    }
    lock.unlock();
    std::ranges::for_each(answered, [&](const auto& done) { done(outcome); });
  }

  const Config& config_;
  const ingest::ShardLog log_;
  const indexing::SplitFactory factory_;
  const metastore::PartitionId shard_;
  LogContents contents_;  ///< The round's.

  std::mutex mutex_;
  std::vector<Callback<LogContents>> answering_;
  std::vector<Callback<LogContents>> waiting_;
};

void LogReader::read(const std::string& index, const metastore::IndexMetadata& metadata,
                     const metastore::PartitionId& shard, Callback<LogContents> done) {
  const metastore::Position checkpoint = metadata.position_of(metastore::push_source_id, shard);
  const std::scoped_lock lock(mutex_);
  auto& [reading, last_use] = readings_[{metadata.incarnation, shard, checkpoint.offset}];
  if (!reading) {
    reading =
        std::make_shared<Reading>(config_, metastore::IndexLocation{index, metadata.incarnation}, shard, checkpoint);
  }
  last_use = config_.clock.now();
  reading->ask(std::move(done));
}

void LogReader::forget_unused() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(readings_,
                [now = config_.clock.now()](const auto& entry) { return now - entry.second.second > kept_unused; });
}

}  // namespace millrace::cluster
