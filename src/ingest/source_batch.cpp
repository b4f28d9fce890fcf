#include "ingest/source_batch.hpp"

#include <algorithm>

namespace millrace::ingest {

std::uint64_t count_documents(const std::vector<splitindex::DocumentBatch>& batches) {
  std::uint64_t count = 0;
  for (const splitindex::DocumentBatch& batch : batches) {
    count += batch.document_count();
  }
  return count;
}

std::size_t SourceBatch::memory_bytes() const {
  std::size_t bytes = 0;
  for (const splitindex::DocumentBatch& batch : documents) {
    bytes += batch.encoded().size();
  }
  return bytes;
}

std::uint64_t new_origin(Time now, Randomness& randomness) {
  constexpr unsigned random_bits = 12;
  const auto microseconds = std::chrono::floor<std::chrono::microseconds>(std::max(now, Time()).time_since_epoch());
  return (static_cast<std::uint64_t>(microseconds.count()) << random_bits) | (randomness.next() >> (64 - random_bits));
}

}  // namespace millrace::ingest
