#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/result.hpp"
#include "sources/file/file_store.hpp"

namespace millrace::sources {

/// A file's contents, in order.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Fills some of `into`, which is not empty, and gives how much: zero only at the end. Contents that cannot be
  /// decoded are `damaged`.
  virtual Result<std::size_t> read(std::span<char> into) = 0;

  /// Passes over as many of these bytes as it can without reading them, and gives how many.
  virtual std::uint64_t jump(std::uint64_t /*bytes*/) { return 0; }

  /// Of the file as it is stored, packed or not. A pipe has no size, and gives zero.
  [[nodiscard]] virtual std::uint64_t unread_bytes() const { return 0; }
};

/// Unpacks gzip and zstd, of any number of members, which it knows by their first bytes and not by a name.
Result<std::unique_ptr<ByteStream>> open_stream(ReadRange file, std::uint64_t size);

/// Like `ByteStream::read`.
using ReadSome = std::function<Result<std::size_t>(std::span<char> into)>;

/// The same, for bytes that come once and in order.
Result<std::unique_ptr<ByteStream>> open_stream(ReadSome pipe);

/// What a stream that starts so is, such as "a zip archive", if that is known not to be UTF-8 text.
std::optional<std::string_view> foreign_format(std::string_view start);

}  // namespace millrace::sources
