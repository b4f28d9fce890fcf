#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "sources/kafka/consumer.hpp"
#include "sources/reader.hpp"
#include "sources/source_config.hpp"

namespace millrace::sources {

/// Reads the partitions of a topic that its consumer group gives it. The group only shares out the work: where to read
/// comes from the checkpoints, which move with the splits.
class TopicReader final : public Reader {
 public:
  TopicReader(const KafkaParams& params, Consumer& consumer, Outlet& outlet, const Clock& clock)
      : topic_(params.topic), backfill_(params.backfill), consumer_(consumer), outlet_(outlet), clock_(clock) {}

  Result<Reading> step() override;

 private:
  struct Partition {
    Chunk gathered;
    std::uint64_t published = 0;
    std::deque<std::pair<Mark, std::uint64_t>> unpublished = {};  ///< Where each pushed chunk ends.
    bool caught_up = false;
    bool halted = false;
  };

  [[nodiscard]] std::string name_of(Consumer::Partition id) const;
  [[nodiscard]] std::vector<Consumer::Partition> partition_ids() const;

  Result<> pause_while_full(bool has_room);
  Result<> gather();
  void push_gathered();
  void report_progress();

  Result<> handle(Consumer::Nothing /*nothing*/) { return {}; }
  Result<> handle(const Consumer::Message& message);
  Result<> handle(const Consumer::CaughtUp& caught_up);
  Result<> handle(const Consumer::OutOfRange& out_of_range);
  Result<> handle(const Consumer::Assigned& assigned);
  Result<> handle(const Consumer::Revoked& revoked);
  Result<> handle(const Consumer::Trouble& trouble);

  std::string topic_;
  bool backfill_;
  Consumer& consumer_;
  Outlet& outlet_;
  const Clock& clock_;

  std::map<Consumer::Partition, Partition> partitions_;
  std::size_t gathered_bytes_ = 0;
  std::optional<Time> full_since_;
  bool paused_ = false;
  std::map<std::string, Time> troubles_;  ///< When each was last logged.
};

}  // namespace millrace::sources
