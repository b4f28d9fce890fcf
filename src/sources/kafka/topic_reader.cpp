#include "sources/kafka/topic_reader.hpp"

#include <algorithm>
#include <vector>

namespace millrace::sources {
namespace {

using namespace std::chrono_literals;

/// How long a chunk waits for more messages.
constexpr Duration linger = 100ms;
/// Pausing throws away what was fetched ahead, so a pipeline that is merely busy does not cause it.
constexpr Duration pause_after = 3s;
constexpr Duration trouble_interval = 1min;
constexpr std::size_t burst_bytes = 64 << 10;

}  // namespace

Result<Reading> TopicReader::step() {
  const bool has_room = outlet_.wait_for_room(reader_patience);
  TRY(pause_while_full(has_room));
  if (has_room || paused_) {
    TRY(gather());
    push_gathered();
  }
  report_progress();

  const auto is_done = [](const auto& entry) { return entry.second.caught_up || entry.second.halted; };
  if (!backfill_ || partitions_.empty() || !std::ranges::all_of(partitions_, is_done)) {
    return Reading::goes_on;
  }
  TRY(outlet_.flush());
  report_progress();
  return Reading::finished;
}

std::string TopicReader::name_of(Consumer::Partition id) const {
  return fmt::format("{}/{}", topic_, id);
}

Result<> TopicReader::pause_while_full(bool has_room) {
  full_since_ = has_room ? std::nullopt : std::optional(full_since_.value_or(clock_.now()));
  const bool pause = full_since_ && clock_.now() - *full_since_ >= pause_after;
  const bool resume = std::exchange(paused_, pause) && !pause;
  if (!pause && !resume) {
    return {};
  }
  return pause ? consumer_.pause(partition_ids()) : consumer_.resume(partition_ids());
}

std::vector<Consumer::Partition> TopicReader::partition_ids() const {
  std::vector<Consumer::Partition> ids;
  ids.reserve(partitions_.size());
  for (const auto& [id, partition] : partitions_) {
    ids.push_back(id);
  }
  return ids;
}

Result<> TopicReader::gather() {
  const Time start = clock_.now();
  Duration patience = paused_ ? 0s : reader_patience;
  for (std::size_t events = 1; gathered_bytes_ < chunk_bytes; ++events) {
    const Consumer::Event event = TRY(consumer_.poll(patience));
    TRY(std::visit([this](const auto& each) { return handle(each); }, event));
    const bool ran_dry = std::holds_alternative<Consumer::Nothing>(event);
    if (ran_dry && patience > 0s) {
      break;
    }
    // A poll that may wait costs more, as does the clock, so neither is used while messages are at hand.
    patience = 0s;
    if (ran_dry || events % 1024 == 0) {
      const Duration waited = clock_.now() - start;
      if (paused_ || waited >= linger || waited < 0s) {
        break;
      }
      patience = linger - waited;
    }
  }
  return {};
}

void TopicReader::push_gathered() {
  gathered_bytes_ = 0;
  for (auto& [id, partition] : partitions_) {
    if (!partition.gathered.changes_nothing()) {
      const Progress end = partition.gathered.to;
      outlet_.push(std::exchange(partition.gathered, Chunk{name_of(id), end.offset, end}));
      partition.unpublished.emplace_back(outlet_.pushed(), end.offset);
    }
  }
}

void TopicReader::report_progress() {
  const Mark published = outlet_.published();
  Consumer::Offsets moved;
  for (auto& [id, partition] : partitions_) {
    auto& unpublished = partition.unpublished;
    for (; !unpublished.empty() && unpublished.front().first <= published; unpublished.pop_front()) {
      moved[id] = partition.published = unpublished.front().second;
    }
    if (const std::optional<std::uint64_t> end = consumer_.known_end(id)) {
      // All that a halted partition holds is unread.
      const std::uint64_t done = partition.halted ? 0 : std::min(*end, partition.published);
      outlet_.report_lag(partition.gathered.partition, *end - done);
    }
  }
  if (!moved.empty()) {
    consumer_.commit(moved);
  }
}

Result<> TopicReader::handle(const Consumer::Message& message) {
  const auto found = partitions_.find(message.partition);
  if (found == partitions_.end() || found->second.halted || message.offset < found->second.gathered.to.offset) {
    return {};
  }
  Chunk& chunk = found->second.gathered;
  // A partition that has sent this much is in a burst, and would be copied again and again as it grew.
  if (chunk.bytes.size() >= burst_bytes && chunk.bytes.capacity() < chunk_bytes) {
    chunk.bytes.reserve(chunk_bytes + burst_bytes);
  }
  chunk.records.push_back({message.offset, chunk.bytes.size(), message.value.size()});
  chunk.bytes.append(message.value);
  chunk.to.offset = message.offset + 1;
  gathered_bytes_ += std::max(message.value.size(), min_record_weight);
  found->second.caught_up = false;
  return {};
}

Result<> TopicReader::handle(const Consumer::CaughtUp& caught_up) {
  if (const auto found = partitions_.find(caught_up.partition); found != partitions_.end() && !found->second.halted) {
    std::uint64_t& next = found->second.gathered.to.offset;
    next = std::max(next, caught_up.offset);
    found->second.caught_up = true;
  }
  return {};
}

Result<> TopicReader::handle(const Consumer::OutOfRange& out_of_range) {
  const auto found = partitions_.find(out_of_range.partition);
  if (found == partitions_.end() || found->second.halted) {
    return {};
  }
  Chunk& chunk = found->second.gathered;
  const std::uint64_t next = chunk.to.offset;
  const Consumer::Watermarks held = TRY(consumer_.ask_watermarks(found->first));
  if (next > held.high) {
    found->second.halted = true;
    std::string reason = fmt::format(
        "{} ends at offset {}, before its checkpoint {}; if the topic was made anew, reset the source's checkpoint",
        chunk.partition, held.high, next);
    outlet_.warn("partition halted", reason);
    return outlet_.reject({chunk.partition, next, std::move(reason)});
  }
  if (next < held.low) {
    std::string reason = fmt::format("the broker dropped offsets {} to {} of {} before they were read", next,
                                     held.low - 1, chunk.partition);
    outlet_.warn("offsets lost", reason);
    chunk.dead_letters.push_back({chunk.partition, next, std::move(reason)});
    chunk.to.offset = held.low;
  }
  Consumer::Offsets starts;
  for (const auto& [id, partition] : partitions_) {
    starts[id] = partition.gathered.to.offset;
  }
  return consumer_.start_over(starts);
}

Result<> TopicReader::handle(const Consumer::Assigned& assigned) {
  std::vector<std::string> names;
  names.reserve(assigned.partitions.size());
  for (const Consumer::Partition id : assigned.partitions) {
    names.push_back(name_of(id));
  }
  const std::vector<Outlet::Claim> claims = TRY(outlet_.claim(names));
  Consumer::Offsets starts;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!claims[i]) {
      return fail(ErrorKind::conflict, "the consumer group gave {} to two readers at once", names[i]);
    }
    const std::uint64_t offset = claims[i]->offset;
    starts[assigned.partitions[i]] = offset;
    partitions_[assigned.partitions[i]] = {Chunk{names[i], offset, {offset}}, offset};
  }
  return consumer_.accept(starts);
}

// Publishing first lets the next owner start where this one stops. If the group has not waited, both read the same
// offsets, and the pipeline that publishes second restarts without them.
Result<> TopicReader::handle(const Consumer::Revoked& revoked) {
  push_gathered();
  TRY(outlet_.flush());
  report_progress();
  for (const Consumer::Partition id : revoked.partitions) {
    if (partitions_.erase(id) > 0) {
      outlet_.release(name_of(id));
      outlet_.report_lag(name_of(id), 0);
    }
  }
  // A pause would outlast the assignment.
  TRY(consumer_.resume(revoked.partitions));
  return consumer_.give_back(revoked.partitions);
}

Result<> TopicReader::handle(const Consumer::Trouble& trouble) {
  const Time now = clock_.now();
  std::erase_if(troubles_, [&](const auto& entry) { return now - entry.second >= trouble_interval; });
  if (troubles_.try_emplace(trouble.reason, now).second) {
    outlet_.warn("kafka client in trouble", trouble.reason);
  }
  return {};
}

}  // namespace millrace::sources
