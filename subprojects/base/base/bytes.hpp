#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace millrace {

static_assert(std::endian::native == std::endian::little, "stored formats are little-endian");

/// A stretch of a file or object.
struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  [[nodiscard]] std::uint64_t end() const { return offset + size; }
  auto operator<=>(const ByteRange&) const = default;
};

template <class T>
  requires std::is_arithmetic_v<T>
void put_fixed(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Seven bits a byte, lowest first.
inline void put_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    out.push_back(static_cast<char>(value | 0x80));
  }
  out.push_back(static_cast<char>(value));
}

/// A varint length, then the bytes.
inline void put_sized(std::string& out, std::string_view bytes) {
  put_varint(out, bytes.size());
  out.append(bytes);
}

/// Reads what the `put_` functions wrote. A read past the end gives zero or nothing, and `ok()` is false from then on.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view bytes(std::uint64_t size) {
    if (size > rest_.size()) {
      give_up();
      return {};
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view sized() { return bytes(varint()); }

  template <class T>
    requires std::is_arithmetic_v<T>
  T fixed() {
    T value{};
    if (const std::string_view taken = bytes(sizeof value); !taken.empty()) {
      std::memcpy(&value, taken.data(), sizeof value);
    }
    return value;
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    give_up();
    return 0;
  }

  /// The number of items that follow, each of at least one byte: safe to reserve memory for.
  std::size_t count() {
    const std::uint64_t items = varint();
    if (items > rest_.size()) {
      give_up();
      return 0;
    }
    return items;
  }

 private:
  void give_up() {
    ok_ = false;
    rest_ = {};
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace millrace
