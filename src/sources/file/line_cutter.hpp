#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "base/result.hpp"
#include "sources/chunk.hpp"
#include "sources/file/byte_stream.hpp"

namespace millrace::sources {

/// Cuts a file into chunks of whole lines.
class LineCutter {
 public:
  /// `from` is zero, or where an earlier chunk of the same version ended.
  static Result<LineCutter> open(FileStore& store, const FileVersion& version, std::uint64_t from,
                                 std::size_t chunk_size = chunk_bytes);

  /// Does a bounded amount of work, so a chunk may change nothing. Contents that cannot be decoded finish the file,
  /// with a dead letter. Not to be called after a failure or the last chunk.
  Result<Chunk> next();

  [[nodiscard]] std::uint64_t unread_bytes() const { return stream_->unread_bytes(); }

  /// A last chunk, for a file whose rest will never be read.
  static Chunk give_up(std::string partition, std::uint64_t from, std::string reason);

 private:
  LineCutter(std::unique_ptr<ByteStream> stream, std::string partition, std::uint64_t from, std::size_t chunk_size);

  Result<> fill(std::string& bytes);
  void cut(Chunk& chunk);

  std::unique_ptr<ByteStream> stream_;
  std::string partition_;
  std::size_t chunk_size_;
  std::uint64_t checkpoint_;  ///< Where the last chunk ended.
  std::uint64_t position_;    ///< Of `uncut_`. It is behind `checkpoint_` while a packed file catches up.
  std::string uncut_;
  bool in_overlong_line_ = false;
  bool ended_ = false;
  std::string damage_;  ///< Why the stream ended early, if it did.
};

}  // namespace millrace::sources
