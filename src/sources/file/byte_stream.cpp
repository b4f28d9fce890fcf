#include "sources/file/byte_stream.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <string>
#include <string_view>
#include <utility>

namespace millrace::sources {
namespace {

using namespace std::string_view_literals;

/// The first read takes in a small file whole, since an object store charges by the request.
constexpr std::uint64_t first_block_bytes = 64 << 10;
constexpr std::uint64_t block_bytes = 4 << 20;

/// The bytes as they are stored.
class StoredStream final : public ByteStream {
 public:
  StoredStream(ReadRange file, std::uint64_t size) : file_(std::move(file)), size_(size) {}

  /// What comes next, without passing it. Empty only at the end.
  Result<std::string_view> peek() {
    if (ahead_.empty() && position_ < size_) {
      block_.resize(std::min(position_ == 0 ? first_block_bytes : block_bytes, size_ - position_));
      TRY(file_({position_, block_.size()}, block_.data()));
      ahead_ = block_;
    }
    return ahead_;
  }

  Result<std::size_t> read(std::span<char> into) override {
    if (!ahead_.empty()) {
      return jump(ahead_.copy(into.data(), into.size()));
    }
    const std::uint64_t size = std::min<std::uint64_t>(into.size(), size_ - position_);
    if (size > 0) {
      TRY(file_({position_, size}, into.data()));
    }
    return jump(size);
  }

  std::uint64_t jump(std::uint64_t bytes) override {
    bytes = std::min(bytes, size_ - position_);
    position_ += bytes;
    ahead_.remove_prefix(std::min<std::uint64_t>(bytes, ahead_.size()));
    return bytes;
  }

  [[nodiscard]] std::uint64_t unread_bytes() const override { return size_ - position_; }

 private:
  ReadRange file_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  std::string block_;
  std::string_view ahead_;  ///< The part of `block_` from `position_` on.
};

/// What one call of a decompressor did.
struct Unpacked {
  std::size_t taken = 0;
  std::size_t given = 0;
  bool ends_member = false;
  const char* error = nullptr;
};

class Gzip {
 public:
  static constexpr std::string_view name = "gzip";

  Gzip() {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&stream_); }

  Unpacked unpack(std::string_view input, std::span<char> output) {
    // Tape and block tools pad a file with zeros after its last member.
    if (stream_.total_in == 0 && input.starts_with('\0')) {
      return {std::min(input.find_first_not_of('\0'), input.size()), 0, true};
    }
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = output.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    Unpacked unpacked{input.size() - stream_.avail_in, output.size() - stream_.avail_out, status == Z_STREAM_END};
    if (unpacked.ends_member) {
      inflateReset(&stream_);
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      unpacked.error = stream_.msg != nullptr ? stream_.msg : zError(status);
    }
    return unpacked;
  }

 private:
  z_stream stream_{};
};

class Zstd {
 public:
  static constexpr std::string_view name = "zstd";

  Unpacked unpack(std::string_view input, std::span<char> output) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    // A call that fails does not say how much it gave, so each gets little to lose.
    ZSTD_outBuffer to{output.data(), std::min(output.size(), ZSTD_DStreamOutSize()), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    return {from.pos, to.pos, status == 0, ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

template <class Codec>
class PackedStream final : public ByteStream {
 public:
  explicit PackedStream(std::unique_ptr<StoredStream> stored) : stored_(std::move(stored)) {}

  Result<std::size_t> read(std::span<char> into) override {
    while (error_ == nullptr) {
      const std::string_view input = TRY(stored_->peek());
      if (input.empty() && between_members_) {
        return 0;
      }
      const Unpacked unpacked = codec_.unpack(input, into);
      stored_->jump(unpacked.taken);
      between_members_ = unpacked.ends_member;
      error_ = unpacked.error;
      if (unpacked.given > 0) {
        return unpacked.given;
      }
      if (input.empty() && !between_members_ && error_ == nullptr) {
        error_ = "the file ends too soon";
      }
    }
    return fail(ErrorKind::damaged, "the {} data cannot be unpacked: {}", Codec::name, error_);
  }

  [[nodiscard]] std::uint64_t unread_bytes() const override { return stored_->unread_bytes(); }

 private:
  std::unique_ptr<StoredStream> stored_;
  Codec codec_;
  bool between_members_ = false;
  const char* error_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<ByteStream>> open_stream(ReadRange file, std::uint64_t size) {
  auto stored = std::make_unique<StoredStream>(std::move(file), size);
  const std::string_view start = TRY(stored->peek());
  if (start.starts_with("\x1F\x8B"sv)) {
    return std::make_unique<PackedStream<Gzip>>(std::move(stored));
  }
  // Parallel compressors open with a skippable frame.
  if (start.starts_with("\x28\xB5\x2F\xFD"sv) || start.starts_with("\x50\x2A\x4D\x18"sv)) {
    return std::make_unique<PackedStream<Zstd>>(std::move(stored));
  }
  return stored;
}

}  // namespace millrace::sources
