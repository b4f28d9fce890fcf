#include "splitindex/writer/split_writer.hpp"

#include <map>

#include "base/checksum.hpp"
#include "splitindex/document/batch_contents.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/writer/split_assembler.hpp"

namespace millrace::splitindex {
namespace {

/// What one batch has of a column.
struct BatchPart {
  const BatchContents* batch = nullptr;
  std::string_view values;
  std::uint32_t first_row = 0;
};

/// Calls `visit` with the row and the text of each value.
template <class Visit>
void for_each_value(ColumnName name, std::span<const BatchPart> parts, Visit visit) {
  const bool has_shapes = name == shape_column;
  for (const auto& [batch, values, first_row] : parts) {
    std::uint64_t row = 0;
    for (ByteReader reader(values); !reader.at_end();) {
      row += reader.varint();
      std::string_view text = reader.sized();
      expect_intact(reader.ok() && row < batch->document_count, "a batch has a value outside its rows");
      if (has_shapes) {
        const auto shape = ByteReader(text).fixed<std::uint32_t>();
        expect_intact(shape < batch->shapes.size(), "a batch lacks a shape");
        text = batch->shapes[shape];
      }
      visit(first_row + static_cast<std::uint32_t>(row), text);
    }
  }
}

TextSample sample_of(ColumnName name, std::span<const BatchPart> parts) {
  TextSample sample;
  for (std::size_t part = 0; part < parts.size() && !sample.is_full(); ++part) {
    for_each_value(name, parts.subspan(part, 1), [&](std::uint32_t /*row*/, std::string_view text) {
      if (!sample.is_full()) {
        sample.add(text);
      }
    });
  }
  return sample;
}

TextStatistics measure(ColumnName name, std::span<const BatchPart> parts) {
  TextStatistics statistics;
  statistics.sample = [=] { return sample_of(name, parts); };
  if (name != shape_column) {
    for_each_value(name, parts, [&](std::uint32_t /*row*/, std::string_view text) {
      ++statistics.value_count;
      statistics.text_bytes += text.size();
      statistics.distinct.add(checksum(text));
    });
  }
  return statistics;
}

void fill(ColumnName name, std::span<const BatchPart> parts, const RowLayout& layout, ColumnWriter& writer) {
  BlockValues values;
  const auto end_block = [&] {
    if (!values.rows.empty()) {
      values.rows_in_block = layout.rows_in(values.block);
      writer.add(values);
      values.rows.clear();
      values.texts.clear();
    }
  };
  for_each_value(name, parts, [&](std::uint32_t row, std::string_view text) {
    if (row / max_block_rows != values.block) {
      end_block();
      values.block = row / max_block_rows;
    }
    values.rows.push_back(static_cast<Row>(row % max_block_rows));
    values.texts.emplace_back(text.data(), text.size());
  });
  end_block();
}

}  // namespace

Result<SplitSummary> write_split(std::span<const NumberedBatch> batches, const WriteOptions& options,
                                 const ByteSink& sink) {
  RowLayout layout;
  std::map<ColumnName, std::vector<BatchPart>> columns;
  std::uint32_t row_count = 0;
  for (const auto& [batch, first_id] : batches) {
    if (batch.document_count() > max_split_documents - row_count) {
      return fail(ErrorKind::too_large, "a split holds at most {} documents", max_split_documents);
    }
    if (batch.document_count() > 0) {
      layout.add_ids({row_count, first_id});
    }
    for (const BatchColumn& column : batch.contents().columns) {
      columns[column.name].push_back({&batch.contents(), column.values, row_count});
    }
    row_count += batch.contents().document_count;
  }
  while (layout.row_count() < row_count) {
    layout.block_starts.push_back(std::min(row_count, layout.row_count() + max_block_rows));
  }
  return catch_failure([&] {
    SplitAssembler split(options, sink);
    for (const auto& [name, parts] : columns) {
      split.add_column(
          name, [&] { return measure(name, parts); }, [&](ColumnWriter& writer) { fill(name, parts, layout, writer); });
    }
    return split.finish(layout);
  });
}

}  // namespace millrace::splitindex
