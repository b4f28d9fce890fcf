#pragma once

// The fields of a Protobuf message, one by one.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace millrace::cluster {

/// Unwinds a decoding. `decode` turns it into a failure.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class FieldWriter {
 public:
  void integer(std::uint32_t number, std::uint64_t value);
  void bytes(std::uint32_t number, std::string_view value);

  /// A message within this one, of the fields that `fill` writes.
  template <class Fill>
  void message(std::uint32_t number, Fill fill) {
    const std::size_t start = open(number);
    fill();
    close(start);
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::size_t open(std::uint32_t number);
  void close(std::size_t start);

  std::string bytes_;
};

struct Field {
  std::uint32_t number = 0;
  std::uint64_t integer = 0;
  std::string_view bytes = {};
  std::uint32_t depth = 0;
};

/// Reads the message that a field holds.
class FieldReader {
 public:
  explicit FieldReader(const Field& message);

  std::optional<Field> next();

 private:
  ByteReader input_;
  std::uint32_t depth_;
};

}  // namespace millrace::cluster
