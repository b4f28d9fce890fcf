#include "sources/feed.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace millrace::sources {
namespace {

using metastore::MetadataPointer;

constexpr Metric read_bytes{"millrace_source_read_bytes_total", "Bytes that a source has read, after decompression."};
constexpr Metric lag_offsets{"millrace_source_lag_offsets",
                             "Unpublished offsets of a Kafka partition, or unread bytes of a file."};

/// Keeps a stream of tiny chunks from filling a mailbox.
constexpr std::size_t chunk_overhead = 32 << 10;

}  // namespace

template <class T>
Result<T> Feed::await(const std::function<void(Callback<T>)>& call) {
  const auto outcome = std::make_shared<std::optional<Result<T>>>();
  call([self = shared_from_this(), outcome](Result<T> given) {
    const std::scoped_lock lock(self->mutex_);
    *outcome = std::move(given);
    self->changed_.notify_all();
  });
  std::unique_lock lock(mutex_);
  if (!changed_.wait(lock, config_.stop, [&] { return outcome->has_value(); })) {
    return fail(ErrorKind::cancelled, "the pipeline has stopped");
  }
  return std::move(**outcome);
}

auto Feed::with_ledger(const auto& use) {
  const std::scoped_lock lock(mutex_);
  return use(ledger_);
}

void Feed::learn(MetadataPointer metadata) {
  const std::scoped_lock lock(mutex_);
  ledger_.learn(std::move(metadata));
}

void Feed::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

Result<std::map<std::string, Progress>> Feed::checkpoints() {
  const std::scoped_lock lock(mutex_);
  return ledger_.checkpoints();
}

Result<std::vector<Outlet::Claim>> Feed::claim(std::vector<std::string> partitions) {
  TRY(commit(with_ledger([&](const Ledger& ledger) { return ledger.opening(partitions); })));
  if (auto takeover = with_ledger([&](const Ledger& ledger) { return ledger.takeover(partitions); })) {
    TRY(commit(std::move(*takeover)));
  }
  const std::scoped_lock lock(mutex_);
  std::vector<Claim> claims;
  claims.reserve(partitions.size());
  for (const std::string& partition : partitions) {
    claims.push_back(ledger_.grant(partition));
  }
  return claims;
}

void Feed::release(const std::string& partition) {
  const std::scoped_lock lock(mutex_);
  ledger_.release(partition);
}

bool Feed::wait_for_room(Duration patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, config_.stop, patience,
                           [this] { return !closed_ && bytes_on_their_way_ < config_.window; });
}

void Feed::push(Chunk chunk) {
  if (chunk.changes_nothing()) {
    return;
  }
  config_.metrics.count(read_bytes, config_.sender.labels(), static_cast<double>(chunk.bytes.size()));
  const std::size_t weight = std::max(chunk.bytes.size(), chunk.records.size() * min_record_weight) + chunk_overhead;
  const std::scoped_lock lock(mutex_);
  ledger_.record(chunk);
  bytes_on_their_way_ += weight;
  config_.downstream->submit(std::move(chunk), [self = shared_from_this(), weight] {
    const std::scoped_lock lock(self->mutex_);
    self->bytes_on_their_way_ -= weight;
    self->changed_.notify_all();
  });
}

Mark Feed::pushed() const {
  const std::scoped_lock lock(mutex_);
  return ledger_.pushed();
}

Mark Feed::published() const {
  const std::scoped_lock lock(mutex_);
  return ledger_.published();
}

Result<> Feed::flush() {
  TRY(await<void>([this](Callback<> done) { config_.downstream->flush(std::move(done)); }));
  // The news of the publish may come later than the reply.
  return commit(metastore::Read{});
}

Result<> Feed::reject(DeadLetter letter) {
  return await<void>([&](Callback<> done) { config_.downstream->reject(std::move(letter), std::move(done)); });
}

Result<> Feed::prune(Duration age, std::uint64_t count) {
  return commit(metastore::PruneShards{config_.sender.source_id, age, count});
}

void Feed::report_lag(const std::string& partition, std::uint64_t lag) {
  Metrics::Labels labels = config_.sender.labels();
  labels["partition"] = partition;
  config_.metrics.set(lag_offsets, labels, static_cast<double>(lag));
  config_.lag->set_offsets(partition, lag);
}

void Feed::warn(std::string_view event, std::string_view reason) {
  if (!config_.stop.stop_requested()) {
    const Sender& sender = config_.sender;
    config_.log.warning(event, {{"index", sender.index}, {"source", sender.source_id}, {"reason", reason}});
  }
}

Result<> Feed::commit(metastore::Operation operation) {
  learn(TRY(await<MetadataPointer>(
      [&](Callback<MetadataPointer> done) { config_.downstream->commit(std::move(operation), std::move(done)); })));
  return {};
}

}  // namespace millrace::sources
