#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "ingest/source_batch.hpp"
#include "metastore/checkpoint.hpp"
#include "splitindex/document/batch.hpp"

namespace millrace::ingest {

/// A push shard is named after the origin of its documents, in 16 hexadecimal digits.
metastore::PartitionId shard_id_of(std::uint64_t origin);

/// One write to a shard's log. A segment with no batches is a seal: it takes the number that the shard's writer needs
/// next, so that the writer can acknowledge no more.
struct Segment {
  std::uint64_t origin = 0;  ///< Of its shard.
  metastore::Position position;
  Time arrival;
  std::vector<splitindex::DocumentBatch> batches = {};

  [[nodiscard]] metastore::Position end() const;
  [[nodiscard]] SourceBatch for_indexer() const;
};

/// The size of an encoded seal. Every other segment is larger.
inline constexpr std::size_t seal_size = 48;

/// A batch as a segment holds it. This is the costly part of encoding, so it can be done ahead and side by side.
Result<std::string> compress_batch(const splitindex::DocumentBatch& batch);

/// Takes what `compress_batch` gave for each of the segment's batches.
std::string encode_segment(const Segment& segment, std::span<const std::string> compressed_batches);

/// Fails as `damaged`, or as `unsupported` on an unknown format version.
Result<Segment> decode_segment(std::string_view bytes);

}  // namespace millrace::ingest
