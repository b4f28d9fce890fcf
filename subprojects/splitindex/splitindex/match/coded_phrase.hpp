#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/file/column_reader.hpp"
#include "splitindex/simd/find.hpp"

namespace millrace::splitindex {

/// Finds words that follow each other in entries of prose, without spelling them: it looks for the codes of the rarest
/// word, and reads only the codes around those.
class CodedPhrase {
 public:
  /// There are at least two words, which are folded.
  CodedPhrase(ColumnReader& prose, std::span<const std::string> words, bool last_is_prefix);

  /// How often it is in an entry, up to `most` times. The entry lies in a strings page.
  [[nodiscard]] std::uint32_t count_in(std::string_view entry, std::uint32_t most = -1) const;
  [[nodiscard]] bool is_in(std::string_view entry) const { return count_in(entry, 1) > 0; }

 private:
  [[nodiscard]] bool is_around(std::string_view entry, std::size_t anchor_at) const;

  std::vector<absl::flat_hash_set<std::uint64_t>> codes_;  ///< For each word.
  std::size_t anchor_ = 0;                                 ///< The place of the rarest.
  simd::PairFilter anchor_bytes_;
};

}  // namespace millrace::splitindex
