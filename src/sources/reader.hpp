#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "sources/chunk.hpp"

namespace millrace::sources {

/// How long a reader waits for room before it goes to see to its leases.
inline constexpr Duration reader_patience = std::chrono::milliseconds(500);

/// A number of chunks, counted in the order in which a pipeline was given them.
using Mark = std::uint64_t;

/// A reader's pipeline. Calls may block, and fail as `cancelled` once the pipeline has stopped.
class Outlet {
 public:
  /// Where to go on reading. Nothing if a reader of this pipeline has the partition already.
  using Claim = std::optional<Progress>;

  virtual ~Outlet() = default;

  /// The partitions that the source has a checkpoint for.
  virtual Result<std::map<std::string, Progress>> checkpoints() = 0;

  /// Of two pipelines that read one stretch of a partition, only one can publish it. A reader has a partition until it
  /// pushes the last chunk or releases it.
  virtual Result<std::vector<Claim>> claim(std::vector<std::string> partitions) = 0;
  virtual void release(const std::string& partition) = 0;

  /// Whether the pipeline wants a chunk, waiting no longer than this for it to.
  virtual bool wait_for_room(Duration patience) = 0;
  virtual void push(Chunk chunk) = 0;

  /// All that was pushed so far is safe once `published` has reached what `pushed` gives now.
  [[nodiscard]] virtual Mark pushed() const = 0;
  [[nodiscard]] virtual Mark published() const = 0;

  /// Returns once all that was pushed is published.
  virtual Result<> flush() = 0;

  /// Stores a dead letter that moves no checkpoint.
  virtual Result<> reject(DeadLetter letter) = 0;

  /// Forgets finished partitions: those older than `age`, then the oldest beyond `count`.
  virtual Result<> prune(Duration age, std::uint64_t count) = 0;

  /// How many offsets of a Kafka partition are not yet published, or how many stored bytes of a file not yet read.
  virtual void report_lag(const std::string& partition, std::uint64_t lag) = 0;

  /// Logs trouble that the reader can go on from.
  virtual void warn(std::string_view event, std::string_view reason) = 0;
};

enum class Reading : std::uint8_t { goes_on, finished };

/// Pulls records from somewhere into an outlet, on a thread that it may block. Not thread-safe.
class Reader {
 public:
  virtual ~Reader() = default;

  /// Does a bounded piece of work, or waits a while for some. A failure restarts the pipeline from its checkpoints.
  virtual Result<Reading> step() = 0;
};

}  // namespace millrace::sources
