#include "http/body.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "http/limits.hpp"

namespace millrace::http {

std::unexpected<Error> body_too_large(std::size_t max_size) {
  return fail(ErrorKind::too_large, "the request body is larger than the limit of {} bytes", max_size);
}

Body::Body(std::size_t max_size, std::shared_ptr<BodyBudget> budget)
    : max_size_(max_size), budget_(std::move(budget)) {}

Body::Body(Body&& other) noexcept {
  swap(other);
}

Body& Body::operator=(Body&& other) noexcept {
  Body taken(std::move(other));
  swap(taken);
  return *this;
}

Body::~Body() {
  std::free(bytes_);
  if (budget_) {
    *budget_ += static_cast<std::ptrdiff_t>(capacity_);
  }
}

void Body::swap(Body& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  std::swap(max_size_, other.max_size_);
  std::swap(budget_, other.budget_);
}

Result<> Body::reserve(std::size_t more) {
  if (more <= capacity_ - size_) {
    return {};
  }
  if (more > max_size_ - size_) {
    return body_too_large(max_size_);
  }
  const std::size_t capacity = std::clamp(2 * capacity_, size_ + more, max_size_);
  const auto growth = static_cast<std::ptrdiff_t>(capacity - capacity_);
  if (budget_->fetch_sub(growth) < growth && capacity > small_body_bytes) {
    *budget_ += growth;
    return fail(ErrorKind::unavailable, "the node holds as many request bodies as it has memory for");
  }
  void* grown = std::realloc(bytes_, capacity + padding);
  if (grown == nullptr) {
    *budget_ += growth;
    return fail(ErrorKind::unavailable, "the node has no memory for a request body of {} bytes", capacity);
  }
  bytes_ = static_cast<char*>(grown);
  capacity_ = capacity;
  return {};
}

Result<> Body::append(std::string_view bytes) {
  TRY(reserve(bytes.size()));
  std::ranges::copy(bytes, room().data());
  commit(bytes.size());
  return {};
}

Result<Body> Body::gunzip(std::size_t max_size) const {
  constexpr int gzip_window_bits = MAX_WBITS + 16;
  constexpr std::size_t usual_ratio = 8;

  z_stream stream{};
  if (inflateInit2(&stream, gzip_window_bits) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ender(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes_);
  stream.avail_in = static_cast<uInt>(size_);

  Body plain(max_size, budget_);
  TRY(plain.reserve(std::min(usual_ratio * size_, max_size)));
  while (true) {
    const std::span<char> room = plain.room();
    stream.next_out = reinterpret_cast<Bytef*>(room.data());
    stream.avail_out = static_cast<uInt>(room.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    plain.commit(room.size() - stream.avail_out);

    if (status == Z_STREAM_END && stream.avail_in == 0) {
      return plain;
    }
    if (status == Z_STREAM_END) {
      inflateReset(&stream);
    } else if (status == Z_BUF_ERROR && room.empty()) {
      TRY(plain.reserve(1));
    } else if (status != Z_OK) {
      return fail(ErrorKind::invalid_argument, "the request body is not valid gzip: {}",
                  stream.msg != nullptr ? stream.msg : "it ends too soon");
    }
  }
}

}  // namespace millrace::http
