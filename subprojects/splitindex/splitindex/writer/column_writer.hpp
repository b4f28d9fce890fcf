#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/codec/block.hpp"
#include "splitindex/codec/column_head.hpp"
#include "splitindex/file/column_reader.hpp"
#include "splitindex/writer/page_sink.hpp"

namespace millrace::splitindex {

/// A column's values in one block, as they were spelled. There is at least one.
struct BlockValues {
  std::uint32_t block = 0;
  std::uint32_t rows_in_block = 0;
  std::vector<Row> rows;
  std::vector<std::string_view> texts;
};

/// Adds a block to the head, and starts its page with its rows.
inline BlockEntry& start_block(ColumnHead& head, const BlockValues& values, std::string& page) {
  BlockEntry& entry = head.blocks.emplace_back();
  entry.block = values.block;
  put_rows(page, values.rows, values.rows_in_block, entry);
  return entry;
}

/// Writes the pages of one column. Blocks come in rising order.
class ColumnWriter {
 public:
  virtual ~ColumnWriter() = default;

  virtual void add(const BlockValues& values) = 0;

  /// Whether it can take the blocks of this column as they are.
  [[nodiscard]] virtual bool can_copy(const ColumnReader& source) const = 0;
  /// Takes a stored block as the whole of a new one. `source` must last until the end.
  virtual void copy(std::uint32_t block, ColumnReader& source, const BlockEntry& entry) = 0;

  virtual ColumnHead finish() = 0;
};

std::unique_ptr<ColumnWriter> make_scalar_writer(ColumnName name, PageSink& sink);

// These take a head that has its name, its layout and its statistics.
std::unique_ptr<ColumnWriter> make_string_writer(ColumnHead head, PageSink& sink);
std::unique_ptr<ColumnWriter> make_prose_writer(ColumnHead head, PageSink& sink);

}  // namespace millrace::splitindex
