#include "sources/file/file_reader.hpp"

namespace millrace::sources {

Result<Reading> FileReader::step() {
  if (!lines_) {
    return open();
  }
  if (!outlet_.wait_for_room(reader_patience)) {
    return Reading::goes_on;
  }
  Chunk chunk = TRY(lines_->next());
  const bool finished = chunk.to.finished;
  outlet_.report_lag(chunk.partition, finished ? 0 : lines_->unread_bytes());
  outlet_.push(std::move(chunk));
  if (!finished) {
    return Reading::goes_on;
  }
  TRY(outlet_.flush());
  return Reading::finished;
}

Result<Reading> FileReader::open() {
  std::optional<FileVersion> begun;
  for (const auto& [partition, progress] : TRY(outlet_.checkpoints())) {
    const std::optional<FileVersion> known = FileVersion::of_partition(partition);
    if (!known || known->address != address_) {
      continue;
    }
    // A file that has been read may be changed or deleted, so it is not even looked up.
    if (progress.finished) {
      return Reading::finished;
    }
    begun = known;
  }

  const FileVersion version = begun ? *begun : TRY(store_.look_up(address_));
  const Outlet::Claim claim = TRY(outlet_.claim({version.partition()})).front();
  if (!claim || claim->finished) {
    return Reading::finished;
  }
  lines_ = TRY(LineCutter::open(store_, version, claim->offset));
  return Reading::goes_on;
}

}  // namespace millrace::sources
