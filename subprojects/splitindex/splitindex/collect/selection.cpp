#include "splitindex/collect/selection.hpp"

#include "base/overloaded.hpp"
#include "splitindex/match/column_matcher.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {

Selection Selector::of(std::uint32_t block, std::uint32_t rows_in_block, const RowSet& rows) {
  set_ = rows;
  Selection selection{.block = block, .size = rows.count(), .owners = {}, .set = &set_};
  if (selection.size < rows_in_block) {
    std::uint32_t* list = rows_.with_room(selection.size);
    simd::list_bits(rows.words(), list);
    selection.rows = list;
  }
  return selection;
}

Selection Selector::within(const Selection& from, const RowSet& rows) {
  if (from.is_whole_block() && from.owners.each == nullptr) {
    Selection selection = of(from.block, from.size, rows);
    selection.owners = from.owners;
    selection.owner_count = from.owner_count;
    return selection;
  }
  std::uint32_t* kept_rows = rows_.with_room(from.size);
  std::uint32_t* kept_owners = owners_.with_room(from.size);
  std::uint32_t size = 0;
  for (std::uint32_t item = 0; item < from.size; ++item) {
    kept_rows[size] = from.row_at(item);
    kept_owners[size] = from.owners[item];
    size += rows.has(kept_rows[size]) ? 1 : 0;
  }
  return {from.block, size, kept_rows, from.owners.each == nullptr ? from.owners : Labels{kept_owners},
          from.owner_count};
}

RowSet rows_of(const Selection& selection) {
  if (selection.is_whole_block()) {
    return RowSet::first(selection.size);
  }
  RowSet rows;
  for (std::uint32_t item = 0; item < selection.size; ++item) {
    rows.add(selection.rows[item]);
  }
  return rows;
}

RowSet ValuePicker::rows_lacking(const Columns& columns, const Selection& selection) {
  RowSet lacking = rows_of(selection);
  for (ColumnReader* column : columns) {
    RowSet having = lacking;
    if (takes_as_numbers(*column)) {
      having = {};
      for_each({column}, selection, [&](const Picked& values) { having = rows_of(values.items); });
    } else {
      match_present(*column)->filter(selection.block, having);
    }
    lacking.remove(having);
  }
  return lacking;
}

Picked ValuePicker::pick(ColumnReader& column, const BlockEntry& entry, const Selection& selection) {
  const Picked all = pick_all(column, entry, selection);
  return takes_as_numbers(column) ? spelled_->among(all) : all;
}

Picked ValuePicker::pick_all(ColumnReader& column, const BlockEntry& entry, const Selection& selection) {
  if (entry.is_dense()) {
    return {column, entry, selection, selection.rows};
  }
  const std::vector<Row>& value_rows = column.block(entry).rows;
  Picked picked{column, entry, selection};
  picked.items.set = nullptr;
  if (selection.is_whole_block()) {
    rows_.assign(value_rows.begin(), value_rows.end());
    if (selection.owners.each != nullptr) {
      owners_.resize(rows_.size());
      simd::gather(selection.owners.each, rows_, owners_.data());
    }
  } else {
    rows_.clear();
    owners_.clear();
    indexes_.clear();
    for (std::uint32_t item = 0, first = 0; item < selection.size; ++item) {
      const std::uint32_t row = selection.rows[item];
      while (first < value_rows.size() && value_rows[first] < row) {
        ++first;
      }
      for (std::uint32_t index = first; index < value_rows.size() && value_rows[index] == row; ++index) {
        rows_.push_back(row);
        owners_.push_back(selection.owners[item]);
        indexes_.push_back(index);
      }
    }
    picked.indexes = indexes_.data();
  }
  picked.items.size = static_cast<std::uint32_t>(rows_.size());
  picked.items.rows = rows_.data();
  if (selection.owners.each != nullptr) {
    picked.items.owners.each = owners_.data();
  }
  return picked;
}

std::span<const std::uint32_t> ValuePicker::take(const PackedArray& array, const Picked& picked,
                                                 Scratch<std::uint32_t>& out) {
  std::uint32_t* values = out.with_room(picked.size());
  if (picked.indexes == nullptr && picked.size() > 0) {  // An empty list of indexes may be null too.
    simd::unpack(array.view(), values);
  } else if (picked.size() <= array.size() / 16) {
    for (std::uint32_t item = 0; item < picked.size(); ++item) {
      values[item] = array[picked.indexes[item]];
    }
  } else {
    std::uint32_t* all = unpacked_.with_room(array.size());
    simd::unpack(array.view(), all);
    simd::gather(all, {picked.indexes, picked.size()}, values);
  }
  return {values, picked.size()};
}

std::span<const std::uint32_t> ValuePicker::codes(const Picked& picked) {
  return take(picked.column.block(picked.entry).codes, picked, codes_);
}

std::span<const Key> ValuePicker::keys(const Picked& picked) {
  const Block& block = picked.column.block(picked.entry);
  const std::span<const std::uint32_t> low = codes(picked);
  const std::uint32_t* high = block.is_narrow() ? nullptr : take(block.high, picked, high_halves_).data();
  Key* out = keys_.with_room(low.size());
  for (std::size_t item = 0; item < low.size(); ++item) {
    out[item] = block.key_of((high == nullptr ? 0 : std::uint64_t{high[item]} << 32) | low[item]);
  }
  return {out, low.size()};
}

std::span<const double> ValuePicker::measures(const Picked& picked) {
  if (takes_as_numbers(picked.column)) {
    return spelled_->numbers();
  }
  const Block& block = picked.column.block(picked.entry);
  double* out = measures_.with_room(picked.size());
  if (block.is_narrow() && block.scale != Block::unscaled) {
    simd::scale(codes(picked), static_cast<double>(block.base), static_cast<double>(block.step), block.divisor, out);
  } else {
    std::ranges::transform(keys(picked), out, [type = picked.column.type()](Key key) { return measure_of(type, key); });
  }
  return {out, picked.size()};
}

double measure_of(ColumnType type, Key key) {
  constexpr Key million = 1'000'000;
  switch (type) {
    case ColumnType::number:
      return double_of_key(key);
    case ColumnType::unsigned_integer:
      return static_cast<double>(static_cast<std::uint64_t>(key));
    case ColumnType::date: {
      const Key milliseconds = key / million;
      return static_cast<double>(milliseconds) + (static_cast<double>(key % million) / million);
    }
    default:
      return static_cast<double>(key);
  }
}

std::optional<double> measure_of(const Value& value) {
  using Measure = std::optional<double>;
  return std::visit(
      Overloaded{[](const std::string& /*text*/) { return Measure(); },
                 [](Instant instant) { return Measure(measure_of(ColumnType::date, instant.nanoseconds)); },
                 [](auto number) { return Measure(static_cast<double>(number)); }},
      value);
}

}  // namespace millrace::splitindex
