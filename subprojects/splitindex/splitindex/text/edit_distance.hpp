#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// Finds the texts that are few edits from one. Not thread-safe.
class EditTest {
 public:
  explicit EditTest(const Fuzzy& fuzzy);

  bool matches(std::string_view text);

  /// What every match starts with.
  [[nodiscard]] std::string_view prefix() const { return prefix_; }

 private:
  std::string prefix_;
  std::u32string rest_;
  std::array<bool, 256> is_foreign_{};  ///< The first bytes of characters that `rest_` lacks, each of which is an edit.
  std::uint32_t max_edits_;
  bool transpositions_;
  std::u32string other_;
  std::vector<std::uint32_t> table_;
};

}  // namespace millrace::splitindex
