#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include "splitindex/match/row_set.hpp"
#include "splitindex/verdict.hpp"

namespace millrace::splitindex {

/// A query, made ready for one split. Not thread-safe.
class Matcher {
 public:
  virtual ~Matcher() = default;

  /// Reads no page.
  [[nodiscard]] virtual Verdict judge(std::uint32_t block) const = 0;

  /// Takes out the rows that do not match. Only for a block that was judged `some`.
  virtual void narrow(std::uint32_t block, RowSet& rows) = 0;

  /// Whether its cost grows with the rows that it is given, so that it had better come last.
  [[nodiscard]] virtual bool reads_rows() const { return false; }

  /// Whether `count` is to be had, for much less than matching each block. Reads no page.
  [[nodiscard]] virtual bool is_countable() const { return false; }
  /// The matches in the whole split.
  virtual std::uint64_t count() { throw std::logic_error("the matcher cannot count"); }

  /// The same as `narrow`, for any block.
  void filter(std::uint32_t block, RowSet& rows) {
    if (const Verdict verdict = judge(block); verdict == Verdict::none) {
      rows = {};
    } else if (verdict == Verdict::some) {
      narrow(block, rows);
    }
  }
};

/// Null stands for a matcher that matches nothing.
using MatcherPointer = std::unique_ptr<Matcher>;
using Matchers = std::vector<MatcherPointer>;

}  // namespace millrace::splitindex
