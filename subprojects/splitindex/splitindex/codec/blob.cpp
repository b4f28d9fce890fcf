#include "splitindex/codec/blob.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {
namespace {

constexpr std::size_t smallest_worth_trying = 48;
constexpr std::size_t largest_blob = std::size_t{1} << 32;

/// The compressed bytes, if they save a tenth; below that, reading them costs more than it spares.
std::string_view compress(std::string_view bytes, int level, ByteBuffer& buffer) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (bytes.size() < smallest_worth_trying) {
    return {};
  }
  const std::size_t room = ZSTD_compressBound(bytes.size());
  char* out = buffer.extend(room);
  const std::size_t size = ZSTD_compressCCtx(context.get(), out, room, bytes.data(), bytes.size(), level);
  return ZSTD_isError(size) == 0 && size < bytes.size() / 10 * 9 ? std::string_view(out, size) : std::string_view();
}

}  // namespace

void put_blob(std::string& out, std::string_view bytes, Squeeze squeeze) {
  ByteBuffer buffer;
  const std::string_view compressed = compress(bytes, std::to_underlying(squeeze), buffer);
  put_varint(out, bytes.size());
  put_varint(out, compressed.size());
  out.append(compressed.empty() ? bytes : compressed);
}

Blob::Blob(ByteReader& reader) : size_(reader.varint()) {
  const std::uint64_t compressed_size = reader.varint();
  compressed_ = compressed_size != 0;
  stored_ = reader.bytes(compressed_ ? compressed_size : size_);
  expect_intact(reader.ok() && size_ < largest_blob, "a blob is cut short");
  expect_intact(!compressed_ || ZSTD_getFrameContentSize(stored_.data(), stored_.size()) == size_,
                "a blob has the wrong size");
}

void Blob::copy_to(char* out) const {
  if (!compressed_) {
    std::ranges::copy(stored_, out);
    return;
  }
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  expect_intact(ZSTD_decompressDCtx(context.get(), out, size_, stored_.data(), stored_.size()) == size_,
                "a blob does not decompress");
}

std::string Blob::bytes() const {
  std::string bytes(size_, '\0');
  copy_to(bytes.data());
  return bytes;
}

}  // namespace millrace::splitindex
