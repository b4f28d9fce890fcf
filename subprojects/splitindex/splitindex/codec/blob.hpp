#pragma once

// A blob is bytes that are compressed only where that pays: a varint of their size, a varint of their size under zstd
// (zero if they are stored as they are), and the stored bytes.

#include <span>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace millrace::splitindex {

void put_blob(std::string& out, std::string_view bytes);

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
