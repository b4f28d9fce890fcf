#include "splitindex/codec/prose.hpp"

#include <cstring>

#include "splitindex/failure.hpp"
#include "splitindex/simd/varints.hpp"

namespace millrace::splitindex {

// The sizes of codes follow no pattern, so a loop over a code's bytes would spend its time on wrong guesses.
void append_codes(std::span<const std::uint32_t> codes, ByteBuffer& out) {
  char* at = out.extend(codes.size() * sizeof codes[0]);
  for (const std::uint32_t code : codes) {
    const unsigned further_bytes = static_cast<unsigned>(code >= 1 << 7) + static_cast<unsigned>(code >= 1 << 14) +
                                   static_cast<unsigned>(code >= 1 << 21);
    const std::uint32_t bytes = (code & 0x7F) | (code << 1 & 0x7F00) | (code << 2 & 0x7F'0000) |
                                (code << 3 & 0x7F00'0000) | (0x80'8080 >> (24 - (8 * further_bytes)));
    std::memcpy(at, &bytes, sizeof bytes);
    at += further_bytes + 1;
  }
  out.truncate(at - out.view().data());
}

std::span<std::uint32_t> CodeReader::read(std::string_view entry, std::size_t token_count) {
  if (codes_.size() < entry.size() + simd::spare_varints) {
    codes_.resize(entry.size() + simd::spare_varints);
  }
  const simd::Varints found = simd::read_varints(entry, codes_.data());
  expect_intact(found.count == 0 || found.greatest < token_count, "a code is past the end of its vocabulary");
  return {codes_.data(), found.count};
}

}  // namespace millrace::splitindex
