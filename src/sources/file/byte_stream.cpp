#include "sources/file/byte_stream.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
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
class RawStream : public ByteStream {
 public:
  /// What comes next, without passing it. Empty only at the end.
  virtual Result<std::string_view> peek() = 0;
};

class StoredStream final : public RawStream {
 public:
  StoredStream(ReadRange file, std::uint64_t size) : file_(std::move(file)), size_(size) {}

  Result<std::string_view> peek() override {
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

class PipedStream final : public RawStream {
 public:
  explicit PipedStream(ReadSome pipe) : pipe_(std::move(pipe)) {}

  Result<std::string_view> peek() override {
    if (ahead_.empty()) {
      // The first bytes tell the format, and may come one at a time.
      const std::size_t least = std::exchange(begun_, true) ? 1 : magic_bytes;
      std::size_t filled = 0;
      while (filled < least && !ended_) {
        filled += TRY(take(std::span(block_).subspan(filled)));
      }
      ahead_ = {block_.data(), filled};
    }
    return ahead_;
  }

  Result<std::size_t> read(std::span<char> into) override {
    return ahead_.empty() ? take(into) : jump(ahead_.copy(into.data(), into.size()));
  }

  std::uint64_t jump(std::uint64_t bytes) override {
    bytes = std::min<std::uint64_t>(bytes, ahead_.size());
    ahead_.remove_prefix(bytes);
    return bytes;
  }

 private:
  static constexpr std::size_t magic_bytes = 4;

  /// A terminal would wait for more after its end.
  Result<std::size_t> take(std::span<char> into) {
    const std::size_t count = ended_ ? 0 : TRY(pipe_(into));
    ended_ = count == 0;
    return count;
  }

  ReadSome pipe_;
  std::string block_ = std::string(first_block_bytes, '\0');
  std::string_view ahead_;
  bool begun_ = false;
  bool ended_ = false;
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
  explicit PackedStream(std::unique_ptr<RawStream> stored) : stored_(std::move(stored)) {}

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
  std::unique_ptr<RawStream> stored_;
  Codec codec_;
  bool between_members_ = false;
  const char* error_ = nullptr;
};

Result<std::unique_ptr<ByteStream>> unpacked(std::unique_ptr<RawStream> stored) {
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

}  // namespace

Result<std::unique_ptr<ByteStream>> open_stream(ReadRange file, std::uint64_t size) {
  return unpacked(std::make_unique<StoredStream>(std::move(file), size));
}

Result<std::unique_ptr<ByteStream>> open_stream(ReadSome pipe) {
  return unpacked(std::make_unique<PipedStream>(std::move(pipe)));
}

std::optional<std::string_view> foreign_format(std::string_view start) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> foreign{{
      {"\xFF\xFE"sv, "UTF-16 or UTF-32 text"},
      {"\xFE\xFF"sv, "UTF-16 text"},
      {"PK\x03\x04"sv, "a zip archive"},
      {"BZh91AY&SY"sv, "packed with bzip2"},
      {"\xFD\x37zXZ"sv, "packed with xz"},
      {"\x04\x22\x4D\x18"sv, "packed with lz4"},
      {"\x1F\x8B"sv, "packed twice"},
  }};
  for (const auto& [magic, what] : foreign) {
    if (start.starts_with(magic)) {
      return what;
    }
  }
  constexpr std::size_t tar_magic_offset = 257;
  if (start.size() > tar_magic_offset && start[tar_magic_offset - 1] == '\0' &&
      start.substr(tar_magic_offset).starts_with("ustar")) {
    return "a tar archive";
  }
  return std::nullopt;
}

}  // namespace millrace::sources
