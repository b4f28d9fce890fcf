// A merge never cuts a block. One that has a new block to itself is copied; small neighbours are joined and encoded
// again.

#include <fmt/format.h>

#include <deque>
#include <map>

#include "splitindex/document/interner.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/match/compile.hpp"
#include "splitindex/writer/split_assembler.hpp"
#include "splitindex/writer/split_writer.hpp"

namespace millrace::splitindex {
namespace {

/// One of the splits to merge, and where its rows go.
struct Input {
  explicit Input(std::shared_ptr<const Split> split) : loader(std::move(split)) {}

  [[nodiscard]] const RowLayout& layout() const { return loader.contents().layout(); }
  [[nodiscard]] bool keeps(std::uint32_t block, std::uint32_t row) const {
    return dropped.empty() || !dropped[block].has(row);
  }

  PageLoader loader;
  std::vector<RowSet> dropped;            ///< For each block, unless it keeps all its rows.
  std::vector<std::uint32_t> first_rows;  ///< For each block, in the new split.
};

/// What one input has of a column.
struct StoredPart {
  Input* input = nullptr;
  const FooterColumn* column = nullptr;
};

void find_dropped(Input& input, const WriteOptions& options) {
  SplitReader split(input.loader, options.stop);
  const MatcherPointer matcher = compile(options.left_out, split);
  for (std::uint32_t block = 0; matcher && block < input.layout().block_count(); ++block) {
    matcher->filter(block, input.dropped.emplace_back(RowSet::first(input.layout().rows_in(block))));
  }
  if (input.loader.has_missed()) {
    throw PageMissing{};
  }
  if (std::ranges::all_of(input.dropped, &RowSet::empty)) {
    input.dropped.clear();
  }
}

void append_rows(Input& input, RowLayout& merged) {
  const RowLayout& stored = input.layout();
  if (stored.row_count() > max_split_documents - merged.row_count()) {
    throw Failure({ErrorKind::too_large, fmt::format("a split holds at most {} documents", max_split_documents)});
  }
  for (const IdRun& run : input.dropped.empty() ? std::span(stored.id_runs) : std::span<const IdRun>()) {
    merged.add_ids({merged.row_count() + run.first_row, run.first_id});
  }
  for (std::uint32_t block = 0; block < stored.block_count(); ++block) {
    input.first_rows.push_back(merged.row_count());
    std::uint32_t rows = input.dropped.empty() ? stored.rows_in(block) : 0;
    for (std::uint32_t row = 0; !input.dropped.empty() && row < stored.rows_in(block); ++row) {
      if (input.keeps(block, row)) {
        merged.add_ids({merged.row_count() + rows++, stored.id_of(stored.block_starts[block] + row)});
      }
    }
    if (merged.block_count() > 0 && merged.rows_in(merged.block_count() - 1) + rows <= max_block_rows) {
      merged.block_starts.back() += rows;
    } else if (rows > 0) {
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

  TextStatistics measure() {
    TextStatistics statistics;
    for (const ColumnReader& reader : readers_) {
      statistics.add(reader.head());
    }
    statistics.sample = [this] { return sample(); };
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
  TextSample sample() {
    TextSample sample;
    for (ColumnReader& reader : readers_) {
      const BlockEntry& entry = reader.head().blocks.front();
      for (std::uint32_t index = 0; index < entry.value_count && !sample.is_full(); ++index) {
        sample.add(reader.text(entry, index));
      }
    }
    return sample;
  }

  void add_block(const Input& input, ColumnReader& reader, const BlockEntry& entry, ColumnWriter& writer) {
    const std::uint32_t first_row = input.first_rows[entry.block];
    if (first_row == layout_.row_count()) {
      return;
    }
    const std::uint32_t block = layout_.block_of(first_row);
    if (block != values_.block) {
      end_block(writer);
      values_.block = block;
    }
    // A copied block brings its whole dictionary, which would keep the text of dropped documents.
    if (input.dropped.empty() && layout_.rows_in(block) == input.layout().rows_in(entry.block) &&
        writer.can_copy(reader)) {
      writer.copy(block, reader, entry);
      return;
    }
    std::uint32_t new_row = first_row - layout_.block_starts[block];
    for (std::uint32_t index = 0, row = 0; index < entry.value_count; ++index) {
      for (const Row value_row = reader.block(entry).row_of(index); row < value_row; ++row) {
        new_row += input.keeps(entry.block, row) ? 1 : 0;
      }
      if (input.keeps(entry.block, row)) {
        values_.rows.push_back(static_cast<Row>(new_row));
        values_.texts.push_back(texts_.keep(reader.text(entry, index)));
      }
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

SplitSummary merge(std::span<const std::shared_ptr<const Split>> splits, const WriteOptions& options,
                   const ByteSink& sink) {
  RowLayout layout;
  std::deque<Input> inputs;
  std::map<ColumnName, std::vector<StoredPart>> columns;
  for (const std::shared_ptr<const Split>& split : splits) {
    Input& input = inputs.emplace_back(split);
    find_dropped(input, options);
    append_rows(input, layout);
    for (const FooterColumn& column : split->contents().footer().columns) {
      columns[column.name].push_back({&input, &column});
    }
  }
  SplitAssembler split(options, sink);
  for (const auto& [name, parts] : columns) {
    ColumnMerge column(parts, layout);
    split.add_column(name, [&] { return column.measure(); }, [&](ColumnWriter& writer) { column.fill(writer); });
  }
  return split.finish(layout);
}

}  // namespace

Result<SplitSummary> merge_splits(std::span<const std::shared_ptr<const Split>> splits, const WriteOptions& options,
                                  const ByteSink& sink) {
  std::vector<std::string_view> names(splits.size());
  std::ranges::transform(splits, names.begin(), &Split::name);
  try {
    return catch_failure(fmt::format("{}", fmt::join(names, " or ")), [&] { return merge(splits, options, sink); });
  } catch (const PageMissing&) {
    return fail(ErrorKind::internal, "the input of a merge is not at hand");
  }
}

}  // namespace millrace::splitindex
