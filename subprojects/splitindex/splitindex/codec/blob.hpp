#pragma once

// A blob is bytes that are compressed only where that pays: a varint of their size, a varint of their size under zstd
// (zero if they are stored as they are), and the stored bytes.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace millrace::splitindex {

/// Levels of zstd.
enum class Squeeze : std::int8_t {
  repeats = -1,  ///< Quick to pass over bytes that have none, and quick to undo.
  all = 1,       ///< The bytes' frequencies too.
};

void put_blob(std::string& out, std::string_view bytes, Squeeze squeeze = Squeeze::all);

/// A blob whose bytes are not yet decompressed.
class Blob {
 public:
  Blob() = default;
  explicit Blob(ByteReader& reader);

  [[nodiscard]] std::size_t size() const { return size_; }
  void copy_to(char* out) const;
  [[nodiscard]] std::string bytes() const;

 private:
  std::size_t size_ = 0;
  std::string_view stored_;
  bool compressed_ = false;
};

}  // namespace millrace::splitindex
