#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "splitindex/collect/spelled_numbers.hpp"
#include "splitindex/file/column_reader.hpp"
#include "splitindex/file/split_reader.hpp"
#include "splitindex/match/row_set.hpp"

namespace millrace::splitindex {

/// A number for each item of a list, or one for all.
struct Labels {
  const std::uint32_t* each = nullptr;
  std::uint32_t all = 0;

  std::uint32_t operator[](std::size_t item) const { return each == nullptr ? all : each[item]; }
};

/// Rows of one block, each with its owner: the bucket of the enclosing aggregation that it is in.
struct Selection {
  [[nodiscard]] bool is_whole_block() const { return rows == nullptr; }
  [[nodiscard]] std::uint32_t row_at(std::uint32_t item) const { return rows == nullptr ? item : rows[item]; }

  std::uint32_t block = 0;
  std::uint32_t size = 0;
  const std::uint32_t* rows = nullptr;  ///< They never fall, and repeat for a row with several owners. Null for all.
  Labels owners;
  std::uint32_t owner_count = 1;  ///< Above every owner so far.
  const RowSet* set = nullptr;    ///< The same rows, if they are at hand in that form.
};

/// Numbers that are overwritten for each block, and so need not be cleared.
template <class T>
class Scratch {
 public:
  /// The vector kernels may write a group past the end.
  T* with_room(std::size_t count) {
    if (items_.size() < count + 16) {
      items_.resize(count + 16);
    }
    return items_.data();
  }

 private:
  std::vector<T> items_;
};

/// Makes selections. Each is valid until the next.
class Selector {
 public:
  Selection of(std::uint32_t block, std::uint32_t rows_in_block, const RowSet& rows);
  /// The items of `from` that have these rows.
  Selection within(const Selection& from, const RowSet& rows);

 private:
  RowSet set_;
  Scratch<std::uint32_t> rows_;
  Scratch<std::uint32_t> owners_;
};

RowSet rows_of(const Selection& selection);

/// The values that a column has for a selection.
struct Picked {
  [[nodiscard]] std::uint32_t size() const { return items.size; }
  [[nodiscard]] std::uint32_t index_at(std::uint32_t item) const { return indexes == nullptr ? item : indexes[item]; }

  ColumnReader& column;
  const BlockEntry& entry;
  Selection items;                         ///< An item for each value.
  const std::uint32_t* indexes = nullptr;  ///< Of the values in their block. Null if they are all, in order.
};

/// Picks values. What it gives is valid until it picks again.
class ValuePicker {
 public:
  /// From now on it picks only the strings that spell numbers, and measures them as those.
  void take_strings_as_numbers() { spelled_.emplace(); }

  /// Reads no page if each row has one value, unless it takes them as numbers.
  Picked pick(ColumnReader& column, const BlockEntry& entry, const Selection& selection);

  /// Calls `visit` with the values of each column that has any.
  template <class Visit>
  void for_each(const Columns& columns, const Selection& selection, Visit visit) {
    for (ColumnReader* column : columns) {
      if (const BlockEntry* entry = column->head().find(selection.block)) {
        if (const Picked picked = pick(*column, *entry, selection); picked.size() > 0) {
          visit(picked);
        }
      }
    }
  }

  /// The rows of a selection for which it would pick nothing from any of the columns.
  RowSet rows_lacking(const Columns& columns, const Selection& selection);

  /// See `Block::codes`.
  std::span<const std::uint32_t> codes(const Picked& picked);
  /// For a column that `has_keys`.
  std::span<const Key> keys(const Picked& picked);
  /// For any column but one of strings that are not taken as numbers. Dates count as milliseconds since 1970, booleans
  /// as 0 and 1.
  std::span<const double> measures(const Picked& picked);

 private:
  [[nodiscard]] bool takes_as_numbers(const ColumnReader& column) const {
    return spelled_ && column.type() == ColumnType::string;
  }
  Picked pick_all(ColumnReader& column, const BlockEntry& entry, const Selection& selection);
  std::span<const std::uint32_t> take(const PackedArray& array, const Picked& picked, Scratch<std::uint32_t>& out);

  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> owners_;
  std::vector<std::uint32_t> indexes_;
  Scratch<std::uint32_t> unpacked_;
  Scratch<std::uint32_t> codes_;
  Scratch<std::uint32_t> high_halves_;
  Scratch<Key> keys_;
  Scratch<double> measures_;
  std::optional<SpelledNumbers> spelled_;
};

double measure_of(ColumnType type, Key key);
/// Nothing for a string.
std::optional<double> measure_of(const Value& value);

}  // namespace millrace::splitindex
