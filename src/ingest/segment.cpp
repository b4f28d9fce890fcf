// magic "MRLG" | version u32 | origin u64 | number u64 | first document u64 | arrival i64 | batch... | checksum u64
// batch: size u32 | compressed size u32 | LZ4 block

#include "ingest/segment.hpp"

#include <lz4.h>

#include <memory>
#include <utility>

#include "base/bytes.hpp"
#include "base/checksum.hpp"

namespace millrace::ingest {
namespace {

constexpr std::string_view magic = "MRLG";
constexpr std::uint32_t format_version = 1;

/// A segment lives for seconds, so this is where compressing and writing together cost least.
constexpr int lz4_acceleration = 32;

Result<splitindex::DocumentBatch> read_batch(ByteReader& reader) {
  const auto size = reader.fixed<std::uint32_t>();
  const std::string_view block = reader.bytes(reader.fixed<std::uint32_t>());
  constexpr std::size_t greatest_lz4_ratio = 255;
  if (!reader.ok() || size > LZ4_MAX_INPUT_SIZE || size > block.size() * greatest_lz4_ratio) {
    return fail(ErrorKind::damaged, "a batch has an impossible size");
  }
  std::string encoded(size, '\0');
  if (std::cmp_not_equal(LZ4_decompress_safe(block.data(), encoded.data(), block.size(), size), size)) {
    return fail(ErrorKind::damaged, "a batch does not decompress");
  }
  return splitindex::DocumentBatch::decode(std::move(encoded));
}

}  // namespace

metastore::PartitionId shard_id_of(std::uint64_t origin) {
  return fmt::format("{:016x}", origin);
}

metastore::Position Segment::end() const {
  return {position.offset + 1, position.record + count_documents(batches)};
}

SourceBatch Segment::for_indexer() const {
  return {batches, {{shard_id_of(origin), position, end()}}, splitindex::DocumentId{origin, position.record}, arrival};
}

Result<std::string> compress_batch(const splitindex::DocumentBatch& batch) {
  const std::string_view encoded = batch.encoded();
  if (encoded.size() > LZ4_MAX_INPUT_SIZE) {
    return fail(ErrorKind::too_large, "a batch of {} bytes is too large for the log", encoded.size());
  }
  const int capacity = LZ4_compressBound(encoded.size());
  const auto block = std::make_unique_for_overwrite<char[]>(capacity);
  const int size = LZ4_compress_fast(encoded.data(), block.get(), encoded.size(), capacity, lz4_acceleration);
  std::string compressed;
  put_fixed<std::uint32_t>(compressed, encoded.size());
  put_fixed<std::uint32_t>(compressed, size);
  compressed.append(block.get(), size);
  return compressed;
}

std::string encode_segment(const Segment& segment, std::span<const std::string> compressed_batches) {
  std::size_t size = seal_size;
  for (const std::string& batch : compressed_batches) {
    size += batch.size();
  }
  std::string bytes;
  bytes.reserve(size);
  bytes += magic;
  put_fixed(bytes, format_version);
  put_fixed(bytes, segment.origin);
  put_fixed(bytes, segment.position.offset);
  put_fixed(bytes, segment.position.record);
  put_fixed<std::int64_t>(bytes, segment.arrival.time_since_epoch().count());
  for (const std::string& batch : compressed_batches) {
    bytes += batch;
  }
  put_fixed(bytes, checksum(bytes));
  return bytes;
}

Result<Segment> decode_segment(std::string_view bytes) {
  if (bytes.size() < seal_size || !bytes.starts_with(magic)) {
    return fail(ErrorKind::damaged, "it is not a log segment");
  }
  const std::string_view body = bytes.substr(0, bytes.size() - sizeof(std::uint64_t));
  if (ByteReader(bytes.substr(body.size())).fixed<std::uint64_t>() != checksum(body)) {
    return fail(ErrorKind::damaged, "its checksum is wrong");
  }
  ByteReader reader(body.substr(magic.size()));
  if (const auto version = reader.fixed<std::uint32_t>(); version != format_version) {
    return fail(ErrorKind::unsupported, "it has format version {}, and this build reads {}", version, format_version);
  }
  Segment segment;
  segment.origin = reader.fixed<std::uint64_t>();
  segment.position.offset = reader.fixed<std::uint64_t>();
  segment.position.record = reader.fixed<std::uint64_t>();
  segment.arrival = Time(Duration(reader.fixed<std::int64_t>()));
  while (!reader.at_end()) {
    segment.batches.push_back(TRY(read_batch(reader)));
  }
  return segment;
}

}  // namespace millrace::ingest
