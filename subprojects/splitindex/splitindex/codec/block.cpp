#include "splitindex/codec/block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "splitindex/codec/blob.hpp"
#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/document/date_text.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {
namespace {

std::vector<Row> read_rows(ByteReader& page, const BlockEntry& entry) {
  const std::string gaps = Blob(page).bytes();
  expect_intact(gaps.size() >= entry.value_count, "a block lacks rows");
  ByteReader reader(gaps);
  std::vector<Row> rows(entry.value_count);
  std::uint64_t row = 0;
  for (Row& out : rows) {
    row += std::min<std::uint64_t>(reader.varint(), max_block_rows);
    out = static_cast<Row>(row);
  }
  expect_intact(reader.ok() && row < max_block_rows, "a block's rows are out of range");
  return rows;
}

std::vector<std::pair<std::uint32_t, std::string>> read_exceptions(ByteReader& page) {
  std::vector<std::pair<std::uint32_t, std::string>> exceptions;
  const std::string bytes = Blob(page).bytes();
  for (ByteReader reader(bytes); !reader.at_end();) {
    const auto index = static_cast<std::uint32_t>(reader.varint());
    exceptions.emplace_back(index, reader.sized());
  }
  return exceptions;
}

}  // namespace

void put_rows(std::string& page, std::span<const Row> rows, std::uint32_t rows_in_block, BlockEntry& entry) {
  entry.value_count = static_cast<std::uint32_t>(rows.size());
  entry.row_count = 1;
  for (std::size_t index = 1; index < rows.size(); ++index) {
    entry.row_count += rows[index] != rows[index - 1] ? 1 : 0;
  }
  entry.covers_block = entry.row_count == rows_in_block;
  if (!entry.is_dense()) {
    put_row_gaps(page, rows);
  }
}

void put_row_gaps(std::string& page, std::span<const Row> rows) {
  ByteBuffer gaps;
  Row last = 0;
  for (const Row row : rows) {
    gaps.append_varint(row - std::exchange(last, row));
  }
  put_blob(page, gaps.view());
}

Block::Block(std::string_view page, const ColumnHead& column, const BlockEntry& entry) {
  ByteReader reader(page);
  if (!entry.is_dense()) {
    rows = read_rows(reader, entry);
  }
  if (column.is_prose()) {
    std::vector<std::uint32_t> ordinals(entry.value_count);
    std::ranges::iota(ordinals, static_cast<std::uint32_t>(entry.least));
    codes = PackedArray(ordinals);
    greatest_offset = ordinals.back();
    lengths = PackedArray(reader, entry.value_count);
    return;
  }
  codes = PackedArray(reader, entry.value_count);
  if (column.name.type == ColumnType::string) {
    thread_local std::vector<std::uint32_t> ordinals;
    greatest_offset = simd::extremes(codes.unpack(ordinals)).greatest;
    expect_intact(greatest_offset < column.dictionary.size(), "an ordinal is past the end of its dictionary");
    return;
  }
  high = PackedArray(reader, entry.value_count);
  base = reader.fixed<std::int64_t>();
  step = reader.varint();
  greatest_offset = reader.varint();
  scale = reader.fixed<std::uint8_t>();
  expect_intact(scale == unscaled || scale <= max_scale, "a block has no valid scale");
  divisor = scale == unscaled ? 1 : static_cast<double>(power_of_ten(scale));
  styles = PackedArray(reader, entry.value_count);
  exceptions = read_exceptions(reader);
}

std::size_t Block::memory_bytes() const {
  std::size_t bytes = (rows.size() * sizeof(Row)) + codes.memory_bytes() + high.memory_bytes() + styles.memory_bytes() +
                      lengths.memory_bytes();
  for (const auto& exception : exceptions) {
    bytes += sizeof exception + exception.second.size();
  }
  return bytes;
}

void Block::append_spelling(ColumnType type, std::uint32_t index, std::string& out) const {
  const auto exception = std::ranges::lower_bound(exceptions, index, {}, [](const auto& each) { return each.first; });
  if (exception != exceptions.end() && exception->first == index) {
    out.append(exception->second);
    return;
  }
  const std::int64_t stored = stored_of(offset_at(index));
  if (type == ColumnType::date) {
    append_date({Instant{stored}, styles[index]}, out);
  } else if (type == ColumnType::boolean) {
    out.append(stored != 0 ? "true" : "false");
  } else if (type == ColumnType::unsigned_integer) {
    out.append(fmt::format_int(static_cast<std::uint64_t>(stored)).c_str());
  } else if (type == ColumnType::wide_integer) {
    out.append(fmt::format_int(stored).c_str());
  } else if (scale == unscaled) {
    append_number(double_of_key(stored), styles[index], out);
  } else {
    append_number(Decimal{stored, scale}, styles[index], out);
  }
}

}  // namespace millrace::splitindex
