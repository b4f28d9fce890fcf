#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::sources {

/// About how much a reader gathers before it hands a chunk on.
inline constexpr std::size_t chunk_bytes = 4 << 20;

/// What a record counts for at least, since even a tiny one may become a dead letter.
inline constexpr std::size_t min_record_weight = 128;

/// A longer record is a dead letter.
inline constexpr std::size_t max_record_bytes = 16 << 20;

/// How far a partition has been read. A partition is whatever has offsets of its own: a file, whose offsets count
/// bytes after decompression, or a Kafka partition.
struct Progress {
  std::uint64_t offset = 0;  ///< The next to read.
  bool finished = false;

  bool operator==(const Progress&) const = default;
};

/// Something that could not be indexed.
struct DeadLetter {
  std::string partition;
  std::uint64_t offset = 0;
  std::string reason;
  std::string record = {};
};

/// A stretch of one partition. It may hold no record, and still move the checkpoint.
struct Chunk {
  struct Record {
    std::uint64_t offset = 0;  ///< In the partition.
    std::size_t start = 0;     ///< In `bytes`.
    std::size_t size = 0;
  };

  std::string partition;
  std::uint64_t from = 0;  ///< Where the partition's previous chunk ended.
  Progress to = {};
  std::string bytes = {};
  std::vector<Record> records = {};
  std::vector<DeadLetter> dead_letters = {};  ///< For what the reader itself had to pass over.

  [[nodiscard]] std::string_view text(const Record& record) const { return {bytes.data() + record.start, record.size}; }
  [[nodiscard]] bool changes_nothing() const { return to == Progress{from} && records.empty() && dead_letters.empty(); }
};

}  // namespace millrace::sources
