#pragma once

// A block page holds one column's values for up to 8,192 rows:
//
//     rows        unless each row has just one value: a blob with a varint for each value, its row less the last one's
//     codes       a packed array: the ordinals of strings, or the low halves of the offsets of other values.
//                 Prose, whose ordinals count up from the block's least, has each value's length in words instead
//
// and, for a column that does not hold strings, where a stored value is base + offset * step:
//
//     high        a packed array of the offsets' high halves
//     base        eight bytes, then varints of the step and of the greatest offset
//     scale       a byte. A stored number is a mantissa with this many decimal places; at 255, as in other types, a key
//     styles      a packed array: the zeros that pad a number's fraction, or the style of a date
//     exceptions  a blob with the index and the spelling of each value that the above would spell wrongly

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "splitindex/codec/bit_planes.hpp"
#include "splitindex/codec/column_head.hpp"
#include "splitindex/codec/packed_array.hpp"
#include "splitindex/document/column_type.hpp"
#include "splitindex/document/number_text.hpp"

namespace millrace::splitindex {

/// Starts a block page with the rows of its values, and notes their counts in the entry.
void put_rows(std::string& page, std::span<const Row> rows, std::uint32_t rows_in_block, BlockEntry& entry);
/// The same for a block that is known not to be dense.
void put_row_gaps(std::string& page, std::span<const Row> rows);

struct Block {
  static constexpr std::uint8_t unscaled = 255;

  Block(std::string_view page, const ColumnHead& column, const BlockEntry& entry);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(codes.size()); }
  [[nodiscard]] std::size_t memory_bytes() const;

  [[nodiscard]] Row row_of(std::uint32_t index) const { return rows.empty() ? static_cast<Row>(index) : rows[index]; }
  /// The indexes of a row's values, from the first to one past the last.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> values_of(Row row) const {
    if (rows.empty()) {
      return {row, row + 1};
    }
    const auto found = std::ranges::equal_range(rows, row);
    return {found.begin() - rows.begin(), found.end() - rows.begin()};
  }

  /// Whether the codes are whole offsets.
  [[nodiscard]] bool is_narrow() const { return high.is_all_zero(); }
  [[nodiscard]] std::uint64_t offset_at(std::uint32_t index) const {
    return std::uint64_t{high[index]} << 32 | codes[index];
  }
  [[nodiscard]] std::int64_t stored_of(std::uint64_t offset) const {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(base) + (offset * step));
  }
  /// Never falls as the offset rises.
  [[nodiscard]] Key key_of(std::uint64_t offset) const {
    const std::int64_t stored = stored_of(offset);
    return scale == unscaled ? stored : key_of_double(static_cast<double>(stored) / divisor);
  }
  [[nodiscard]] Key key_at(std::uint32_t index) const { return key_of(offset_at(index)); }

  /// The least offset whose key passes a test which, once passed, all greater keys pass.
  template <class Test>
  [[nodiscard]] std::optional<std::uint64_t> first_offset_where(Test passes) const {
    return first_where(std::uint64_t{0}, greatest_offset, [&](std::uint64_t offset) { return passes(key_of(offset)); });
  }

  /// Spells a value of a column that does not hold strings, as it was sent.
  void append_spelling(ColumnType type, std::uint32_t index, std::string& out) const;

  std::vector<Row> rows;  ///< For each value; empty if value i belongs to row i.
  PackedArray codes;
  mutable BitPlanes planes;  ///< Of the codes. `memory_bytes` leaves them out.
  PackedArray high;
  PackedArray styles;
  PackedArray lengths;  ///< Only in prose.
  std::int64_t base = 0;
  std::uint64_t step = 1;
  std::uint64_t greatest_offset = 0;
  std::uint8_t scale = unscaled;
  double divisor = 1;
  std::vector<std::pair<std::uint32_t, std::string>> exceptions;
};

}  // namespace millrace::splitindex
