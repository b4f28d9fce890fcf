#pragma once

// In a column of prose nearly every value has a template of its own, so sorting them would gain nothing. Its dictionary
// has an entry for each value, in their order, and an entry is a varint code for each token (`text/tokens.hpp`).
//
//     code                     token
//     below the common count   that of the page of common tokens, where the most frequent come first
//     any other                that of the sorted list of rare tokens, less the common count

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "splitindex/document/byte_buffer.hpp"

namespace millrace::splitindex {

/// As many as have codes of one or two bytes.
inline constexpr std::uint32_t max_common_tokens = 1 << 14;
/// As many as have codes of up to four bytes.
inline constexpr std::uint32_t max_tokens = 1 << 28;

void append_codes(std::span<const std::uint32_t> codes, ByteBuffer& out);

class CodeReader {
 public:
  /// The codes of an entry, each checked to be below `token_count`. They are valid until the next call.
  std::span<std::uint32_t> read(std::string_view entry, std::size_t token_count);

 private:
  std::vector<std::uint32_t> codes_;
};

}  // namespace millrace::splitindex
