#include "sources/file/line_cutter.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "splitindex/document/batch_builder.hpp"

namespace millrace::sources {
namespace {

/// Files that would otherwise be misread, or turn into a heap of dead letters of which none names the cause.
Result<> check_format(std::string_view start) {
  if (const auto what = foreign_format(start)) {
    return fail(ErrorKind::unsupported, "the file is {}; only UTF-8 text is read, as it is or in gzip or zstd", *what);
  }
  if (!start.contains('\n') && start.substr(0, start.size() - 1).contains('\r')) {
    return fail(ErrorKind::unsupported, "the file's lines end in a carriage return alone; they must end in LF or CRLF");
  }
  return {};
}

}  // namespace

Result<LineCutter> LineCutter::open(FileStore& store, const FileVersion& version, std::uint64_t from,
                                    std::size_t chunk_size) {
  std::unique_ptr<ByteStream> stream = TRY(open_stream(TRY(store.open(version)), version.size));
  return LineCutter(std::move(stream), version.partition(), from, chunk_size);
}

LineCutter::LineCutter(std::unique_ptr<ByteStream> stream, std::string partition, std::uint64_t from,
                       std::size_t chunk_size)
    : stream_(std::move(stream)),
      partition_(std::move(partition)),
      chunk_size_(chunk_size),
      checkpoint_(from),
      position_(stream_->jump(from)) {}

Chunk LineCutter::give_up(std::string partition, std::uint64_t from, std::string reason) {
  return {.partition = partition,
          .from = from,
          .to = {from, true},
          .dead_letters = {{std::move(partition), from, std::move(reason)}}};
}

Result<Chunk> LineCutter::next() {
  Chunk chunk{.partition = partition_, .from = checkpoint_, .bytes = std::exchange(uncut_, {})};
  if (!ended_ && !chunk.bytes.contains('\n')) {
    TRY(fill(chunk.bytes));
  }
  if (const Result<> format = check_format(chunk.bytes); position_ == 0 && !format) {
    return give_up(partition_, checkpoint_, format.error().message);
  }
  cut(chunk);
  return chunk;
}

Result<> LineCutter::fill(std::string& bytes) {
  constexpr std::size_t first_step = 64 << 10;
  std::size_t filled = bytes.size();
  const std::size_t wanted = filled + std::max(chunk_size_, filled);
  bytes.reserve(wanted + splitindex::json_padding);
  while (filled < wanted && !ended_) {
    // A small file does not pay for clearing a whole chunk.
    bytes.resize(position_ + filled < first_step ? std::min(wanted, filled + first_step) : wanted);
    const Result<std::size_t> read = stream_->read(std::span(bytes).subspan(filled));
    if (!read && read.error().kind != ErrorKind::damaged) {
      return fail(read.error());
    }
    damage_ = read ? "" : read.error().message;
    ended_ = read.value_or(0) == 0;
    filled += read.value_or(0);
  }
  bytes.resize(filled);
  return {};
}

void LineCutter::cut(Chunk& chunk) {
  const std::string_view bytes = chunk.bytes;
  std::size_t start = std::min<std::uint64_t>(checkpoint_ - std::min(checkpoint_, position_), bytes.size());
  const auto take_line = [&](std::size_t end) {
    if (!std::exchange(in_overlong_line_, false) && end > start) {
      chunk.records.push_back({position_ + start, start, end - start});
    }
    start = end;
  };

  std::size_t feed = bytes.find('\n', start);
  for (; feed != std::string_view::npos && chunk.records.size() * min_record_weight < chunk_size_;
       feed = bytes.find('\n', start)) {
    take_line(feed + 1);
    checkpoint_ = position_ + start;
  }

  const bool no_line_is_left = feed == std::string_view::npos;
  chunk.to.finished = no_line_is_left && ended_;
  if (chunk.to.finished && !damage_.empty()) {
    chunk.dead_letters.push_back({partition_, checkpoint_, damage_, std::string(bytes.substr(start))});
  } else if (chunk.to.finished) {
    take_line(bytes.size());
    checkpoint_ = std::max(checkpoint_, position_ + start);
  } else if (no_line_is_left && (in_overlong_line_ || bytes.size() - start > max_record_bytes)) {
    // The parser refuses the line by its start, and the checkpoint waits for its end.
    take_line(bytes.size());
    in_overlong_line_ = true;
  }
  chunk.to.offset = checkpoint_;
  uncut_ = bytes.substr(start);
  chunk.bytes.resize(start);
  position_ += start;
}

}  // namespace millrace::sources
