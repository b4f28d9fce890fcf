// A merge never cuts a block. One that has a new block to itself is copied; small neighbours are joined and encoded
// again.

#include <fmt/format.h>

#include <deque>
#include <map>

#include "splitindex/document/interner.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/writer/split_assembler.hpp"
#include "splitindex/writer/split_writer.hpp"

namespace millrace::splitindex {
namespace {

struct Input {
  Input(std::shared_ptr<const Split> split, std::uint32_t first) : loader(std::move(split)), first_row(first) {}

  PageLoader loader;
  std::uint32_t first_row;
};

/// What one input has of a column.
struct StoredPart {
  Input* input = nullptr;
  const FooterColumn* column = nullptr;
};

void append_rows(const RowLayout& input, RowLayout& merged) {
  const std::uint32_t first_row = merged.row_count();
  for (const IdRun& run : input.id_runs) {
    merged.add_ids({first_row + run.first_row, run.first_id});
  }
  for (std::uint32_t block = 0; block < input.block_count(); ++block) {
    const std::uint32_t rows = input.rows_in(block);
    if (merged.block_count() > 0 && merged.rows_in(merged.block_count() - 1) + rows <= max_block_rows) {
      merged.block_starts.back() += rows;
    } else {
      merged.block_starts.push_back(merged.row_count() + rows);
    }
  }
}

class ColumnMerge {
 public:
  ColumnMerge(std::span<const StoredPart> parts, const RowLayout& layout) : parts_(parts), layout_(layout) {
    for (const auto& [input, column] : parts) {
      readers_.emplace_back(input->loader, input->loader.contents().head(*column));
    }
  }

  [[nodiscard]] TextStatistics measure() const {
    TextStatistics statistics;
    for (const ColumnReader& reader : readers_) {
      statistics.text_bytes += reader.head().text_bytes;
      statistics.distinct.merge(reader.head().distinct);
      for (const BlockEntry& entry : reader.head().blocks) {
        statistics.value_count += entry.value_count;
      }
    }
    return statistics;
  }

  void fill(ColumnWriter& writer) {
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      for (const BlockEntry& entry : readers_[part].head().blocks) {
        add_block(*parts_[part].input, readers_[part], entry, writer);
      }
    }
    end_block(writer);
  }

 private:
  void add_block(const Input& input, ColumnReader& reader, const BlockEntry& entry, ColumnWriter& writer) {
    const RowLayout& stored_layout = input.loader.contents().layout();
    const std::uint32_t first_row = input.first_row + stored_layout.block_starts[entry.block];
    const std::uint32_t block = layout_.block_of(first_row);
    if (block != values_.block) {
      end_block(writer);
      values_.block = block;
    }
    if (layout_.rows_in(block) == stored_layout.rows_in(entry.block) && writer.can_copy(reader)) {
      writer.copy(block, reader, entry);
      return;
    }
    const std::uint32_t shift = first_row - layout_.block_starts[block];
    for (std::uint32_t index = 0; index < entry.value_count; ++index) {
      values_.rows.push_back(static_cast<Row>(reader.block(entry).row_of(index) + shift));
      values_.texts.push_back(texts_.keep(reader.text(entry, index)));
    }
  }

  void end_block(ColumnWriter& writer) {
    if (!values_.rows.empty()) {
      values_.rows_in_block = layout_.rows_in(values_.block);
      writer.add(values_);
      values_.rows.clear();
      values_.texts.clear();
      texts_.clear();
    }
  }

  std::span<const StoredPart> parts_;
  const RowLayout& layout_;
  std::deque<ColumnReader> readers_;  ///< One for each part.
  BlockValues values_;
  TextArena texts_;
};

}  // namespace

Result<SplitSummary> merge_splits(std::span<const std::shared_ptr<const Split>> splits, const WriteOptions& options,
                                  const ByteSink& sink) {
  RowLayout layout;
  std::deque<Input> inputs;
  std::vector<std::string_view> names;
  std::map<ColumnName, std::vector<StoredPart>> columns;
  for (const std::shared_ptr<const Split>& split : splits) {
    if (split->document_count() > max_split_documents - layout.row_count()) {
      return fail(ErrorKind::too_large, "a split holds at most {} documents", max_split_documents);
    }
    Input& input = inputs.emplace_back(split, layout.row_count());
    names.push_back(split->name());
    append_rows(split->contents().layout(), layout);
    for (const FooterColumn& column : split->contents().footer().columns) {
      columns[column.name].push_back({&input, &column});
    }
  }
  try {
    return catch_failure(fmt::format("{}", fmt::join(names, " or ")), [&] {
      SplitAssembler split(options, sink);
      for (const auto& [name, parts] : columns) {
        ColumnMerge merge(parts, layout);
        split.add_column(name, [&] { return merge.measure(); }, [&](ColumnWriter& writer) { merge.fill(writer); });
      }
      return split.finish(layout);
    });
  } catch (const PageMissing&) {
    return fail(ErrorKind::internal, "the input of a merge is not at hand");
  }
}

}  // namespace millrace::splitindex
