#include "splitindex/file/inspection.hpp"

#include <algorithm>

#include "splitindex/failure.hpp"
#include "splitindex/file/split_contents.hpp"

namespace millrace::splitindex {
namespace {

constexpr std::uint64_t bytes_read_at_once = 8 << 20;

std::string read(const SplitFile& file, ByteRange range) {
  std::string bytes(range.size, '\0');
  value_or_throw(file.try_read(range, bytes.data()));
  return bytes;
}

/// In the order of the file.
std::vector<ByteRange> all_pages(const SplitContents& contents) {
  std::vector<ByteRange> pages;
  const auto add_strings = [&](std::span<const StringsEntry> entries) {
    std::ranges::transform(entries, std::back_inserter(pages), &StringsEntry::page);
  };
  for (const FooterColumn& column : contents.footer().columns) {
    const ColumnHead head = decode_head(column.name, column.head.bytes(), contents.layout().block_starts);
    for (const BlockEntry& block : head.blocks) {
      pages.push_back(block.page);
      add_strings(block.variables);
    }
    add_strings(head.dictionary.pages);
    add_strings(head.word_index.pages);
    if (head.is_prose()) {
      pages.insert(pages.end(), {head.vocabulary.common.page, head.vocabulary.common_counts});
      add_strings(head.vocabulary.rare.pages);
    }
    if (head.counts.size > 0) {
      pages.push_back(head.counts);
    }
    pages.insert(pages.end(), head.filter.begin(), head.filter.end());
  }
  std::ranges::sort(pages);
  return pages;
}

}  // namespace

Result<ByteRange> find_footer(std::string_view name, const SplitFile& file, std::uint64_t file_size) {
  return catch_failure(name, [&] {
    expect_intact(file_size >= trailer_bytes, "it is too short to be a split");
    const std::uint64_t size = footer_size(read(file, {file_size - trailer_bytes, trailer_bytes}));
    expect_intact(size <= file_size, "its footer is larger than it is");
    return ByteRange{file_size - size, size};
  });
}

Result<> check_pages(const Split& split) {
  return catch_failure(split.name(), [&] {
    const std::vector<ByteRange> pages = all_pages(split.contents());
    ByteRange held;
    std::string bytes;
    for (const ByteRange& page : pages) {
      if (page.end() > held.end()) {
        held = {page.offset, std::max(page.size, std::min(bytes_read_at_once, pages.back().end() - page.offset))};
        bytes = read(split.contents().file(), held);
      }
      checked_contents(std::string_view(bytes).substr(page.offset - held.offset, page.size), page.offset);
    }
  });
}

std::vector<IdRange> id_ranges(const Split& split) {
  const RowLayout& layout = split.contents().layout();
  std::vector<IdRange> ranges;
  ranges.reserve(layout.id_runs.size());
  for (auto run = layout.id_runs.begin(); run != layout.id_runs.end(); ++run) {
    const std::uint32_t end_row = run + 1 == layout.id_runs.end() ? layout.row_count() : (run + 1)->first_row;
    ranges.push_back({run->first_id, {run->first_id.origin, run->first_id.sequence + (end_row - run->first_row)}});
  }
  return ranges;
}

Result<std::vector<TimeBounds>> time_bounds(const Split& split, std::span<const std::string> fields) {
  return catch_failure(split.name(), [&] {
    std::vector<TimeBounds> bounds;
    for (const std::string& field : fields) {
      const std::span<const FooterColumn> columns = split.contents().columns_at(field);
      if (columns.size() == 1 && columns.front().name.type == ColumnType::date) {
        const ColumnHead& head = split.contents().head(columns.front());
        bounds.push_back({field, Instant{head.least}, Instant{head.greatest}});
      }
    }
    return bounds;
  });
}

}  // namespace millrace::splitindex
