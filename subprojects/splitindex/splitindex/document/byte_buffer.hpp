#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

namespace millrace::splitindex {

/// Copies a run that is usually a few bytes long, without the cost of a call.
inline void copy_bytes(char* to, const char* from, std::size_t size) {
  const auto copy_both_ends = [&]<std::size_t Width> {
    std::memcpy(to, from, Width);
    std::memcpy(to + size - Width, from + size - Width, Width);
  };
  if (size > 32) {
    std::memcpy(to, from, size);
  } else if (size >= 16) {
    copy_both_ends.operator()<16>();
  } else if (size >= 8) {
    copy_both_ends.operator()<8>();
  } else if (size >= 4) {
    copy_both_ends.operator()<4>();
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

/// A string for the loops that append once for each value, where `std::string` spends most of the time on itself.
class ByteBuffer {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }
  void clear() { size_ = 0; }
  void truncate(std::size_t size) { size_ = size; }

  /// Adds `count` bytes for the caller to fill.
  char* extend(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]] {
      grow(count);
    }
    size_ += count;
    return bytes_.get() + size_ - count;
  }

  void push_back(char byte) { *extend(1) = byte; }
  void append(std::string_view bytes) { copy_bytes(extend(bytes.size()), bytes.data(), bytes.size()); }

  void append_varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
      push_back(static_cast<char>(value | 0x80));
    }
    push_back(static_cast<char>(value));
  }

 private:
  // NOLINTBEGIN(*-avoid-c-arrays): this is the one way to get memory that is not zeroed.
  [[gnu::noinline]] void grow(std::size_t count) {
    capacity_ = std::max({size_ + count, capacity_ * 2, std::size_t{48}});
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(bytes_.get(), size_, larger.get());
    bytes_ = std::move(larger);
  }

  std::unique_ptr<char[]> bytes_;
  // NOLINTEND(*-avoid-c-arrays)
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace millrace::splitindex
