#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace millrace::sources {

/// A member of a Kafka consumer group that reads one topic. Calls may block. Not thread-safe.
class Consumer {
 public:
  using Partition = std::int32_t;
  /// The next offset to read in each partition.
  using Offsets = std::map<Partition, std::uint64_t>;

  struct Message {
    Partition partition = 0;
    std::uint64_t offset = 0;
    std::string_view value;  ///< Empty for a tombstone. It lasts until the next poll.
  };

  /// All before this offset has been delivered, or never will be, as with the markers of transactions.
  struct CaughtUp {
    Partition partition = 0;
    std::uint64_t offset = 0;
  };

  /// The broker does not hold the next offset. Nothing more comes from the partition until `start_over`.
  struct OutOfRange {
    Partition partition = 0;
  };

  /// The group waits for `accept`.
  struct Assigned {
    std::vector<Partition> partitions;
  };

  /// The group waits for `give_back`.
  struct Revoked {
    std::vector<Partition> partitions;
  };

  /// Something that the client deals with by trying again.
  struct Trouble {
    std::string reason;
  };

  struct Nothing {};

  using Event = std::variant<Nothing, Message, CaughtUp, OutOfRange, Assigned, Revoked, Trouble>;

  struct Watermarks {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
  };

  virtual ~Consumer() = default;

  virtual Result<Event> poll(Duration patience) = 0;

  /// Offset zero stands for the oldest that the broker holds.
  virtual Result<> accept(const Offsets& starts) = 0;
  virtual Result<> give_back(const std::vector<Partition>& partitions) = 0;

  /// Takes an offset for every partition of the assignment.
  virtual Result<> start_over(const Offsets& starts) = 0;

  /// Stops and starts the messages of partitions, while polling keeps the membership alive.
  virtual Result<> pause(const std::vector<Partition>& partitions) = 0;
  virtual Result<> resume(const std::vector<Partition>& partitions) = 0;

  virtual Result<Watermarks> ask_watermarks(Partition partition) = 0;
  /// As of the last fetch, if there was one.
  virtual std::optional<std::uint64_t> known_end(Partition partition) = 0;

  /// Tells the group, without waiting, for the sake of tools that watch it. Nothing reads from these offsets.
  virtual void commit(const Offsets& offsets) = 0;
};

}  // namespace millrace::sources
