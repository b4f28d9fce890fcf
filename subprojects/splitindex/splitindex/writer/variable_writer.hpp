#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/file/column_reader.hpp"
#include "splitindex/text/line_template.hpp"
#include "splitindex/writer/dictionary_writer.hpp"

namespace millrace::splitindex {

/// Writes the variables of a column's blocks as they come, and their filter at the end.
class VariableWriter {
 public:
  explicit VariableWriter(PageSink& sink) : sink_(sink), pages_(sink) {}

  /// Splits the lines of a block, and calls `take_template` for each, with whether it is the same line as the last.
  template <class Take>
  void add(std::span<const std::string_view> lines, BlockEntry& entry, Take take_template) {
    hashes_.clear();
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const bool repeats = index > 0 && lines[index] == lines[index - 1];
      if (!repeats) {
        split(lines[index]);
      }
      take_template(splitter_.line_template(), repeats);
      if (!hashes_.empty()) {
        while (pages_.count() < index) {  // The lines before the block's first variable.
          pages_.add({});
        }
        pages_.add(splitter_.variables());
      }
    }
    end_block(entry);
  }

  /// Gives the entry of a block that is copied. `source` must last until the end.
  BlockEntry copy(std::uint32_t block, ColumnReader& source, const BlockEntry& stored);

  /// The pages of the filter, or none if no value had a variable.
  std::vector<ByteRange> finish();

 private:
  /// A block's filter: its bytes, or else where they are stored.
  struct Filter {
    std::string bytes;
    const ColumnReader* source = nullptr;
    const BlockEntry* stored = nullptr;
  };

  void split(std::string_view line);
  void end_block(BlockEntry& entry);
  [[nodiscard]] std::string filter_page(std::size_t part) const;

  PageSink& sink_;
  LineSplitter splitter_;
  StringsWriter pages_;
  std::vector<std::uint64_t> hashes_;
  std::vector<Filter> filters_;  ///< Of the blocks that have variables.
};

}  // namespace millrace::splitindex
