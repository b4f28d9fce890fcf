#include "ingest/append_queue.hpp"

namespace millrace::ingest {
namespace {

constexpr std::size_t full_segment_bytes = 16 << 20;

}  // namespace

void SegmentWrite::acknowledge() const {
  splitindex::DocumentId id{segment.origin, segment.position.record};
  for (std::size_t place = 0; place < completions.size(); ++place) {
    completions[place](id);
    id.sequence += segment.batches[place].document_count();
  }
}

void SegmentWrite::refuse(const Error& cause) const {
  const ErrorKind kind = cause.kind == ErrorKind::unknown_outcome ? cause.kind : ErrorKind::unavailable;
  for (const auto& done : completions) {
    done(fail(kind, "cannot write to the log: {}", cause.message));
  }
}

SegmentWrite AppendQueue::take_segment(std::uint64_t origin, metastore::Position position, Time now) {
  SegmentWrite write{{origin, position, now}};
  for (std::size_t bytes = 0; !appends_.empty() && bytes < full_segment_bytes; appends_.pop_front()) {
    Append& append = appends_.front();
    bytes += append.batch.encoded().size();
    append.done.set_fallback({ErrorKind::unknown_outcome, "the pipeline stopped while it was writing to the log"});
    write.segment.batches.push_back(std::move(append.batch));
    write.compressed.push_back(std::move(append.compressed));
    write.reservations.push_back(std::move(append.reservation));
    write.completions.push_back(std::move(append.done));
  }
  return write;
}

}  // namespace millrace::ingest
