#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "splitindex/file/column_reader.hpp"
#include "splitindex/match/matcher.hpp"

namespace millrace::splitindex {

/// Matches the rows that have a value, in one column, that passes a test.
class ColumnMatcher : public Matcher {
 public:
  explicit ColumnMatcher(ColumnReader& column) : column_(column) {}

  [[nodiscard]] Verdict judge(std::uint32_t block) const final;
  void narrow(std::uint32_t block, RowSet& rows) final;

 protected:
  /// How many of the block's values pass.
  [[nodiscard]] virtual Verdict judge_values(const BlockEntry& entry) const = 0;

  /// Sets the bit, which starts clear, of each value that passes. It may get those of other rows than `rows` wrong.
  virtual void match_values(const BlockEntry& entry, const RowSet& rows, std::span<std::uint64_t> bits) = 0;

  ColumnReader& column_;
};

/// Matches the values of a column that `has_keys`.
MatcherPointer match_keys(ColumnReader& column, KeyRange keys);

/// Matches any value of a column.
MatcherPointer match_present(ColumnReader& column);

/// The same as `match_keys` for any of some rising keys.
MatcherPointer match_any_key(ColumnReader& column, std::vector<Key> keys);

}  // namespace millrace::splitindex
