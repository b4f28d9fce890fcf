#include "splitindex/writer/variable_writer.hpp"

#include <utility>

#include "splitindex/codec/variable_filter.hpp"

namespace millrace::splitindex {

void VariableWriter::split(std::string_view line) {
  splitter_.split(line);
  for (const std::string_view word : splitter_.words()) {
    hashes_.push_back(variable_hash(word));
  }
}

void VariableWriter::end_block(BlockEntry& entry) {
  entry.variables = pages_.finish();
  if (!entry.variables.empty()) {
    const std::size_t stored_bytes = entry.variables.back().page.end() - entry.variables.front().page.offset;
    filters_.push_back({build_filter(hashes_, stored_bytes)});
    entry.filter_part_bytes = static_cast<std::uint32_t>(filters_.back().bytes.size() / filter_part_count);
  }
}

BlockEntry VariableWriter::copy(std::uint32_t block, ColumnReader& source, const BlockEntry& stored) {
  BlockEntry copied = stored;
  copied.block = block;
  for (StringsEntry& page : copied.variables) {
    page.page = sink_.add(source.loader().read(page.page));
  }
  if (!copied.variables.empty()) {
    filters_.push_back({{}, &source, &stored});
  }
  return copied;
}

std::vector<ByteRange> VariableWriter::finish() {
  std::vector<ByteRange> pages;
  while (!filters_.empty() && pages.size() < filter_part_count) {
    pages.push_back(sink_.add(filter_page(pages.size())));
  }
  return pages;
}

std::string VariableWriter::filter_page(std::size_t part) const {
  std::string page;
  std::shared_ptr<const FilterPage> source_page;
  const ColumnReader* source_of_page = nullptr;
  for (const auto& [bytes, source, stored] : filters_) {
    if (source == nullptr) {
      const std::size_t part_bytes = bytes.size() / filter_part_count;
      page.append(bytes, part * part_bytes, part_bytes);
      continue;
    }
    if (std::exchange(source_of_page, source) != source) {
      source_page = source->loader().load<FilterPage>(source->head().filter[part]);
    }
    page.append(source_page->part_of(*stored));
  }
  return page;
}

}  // namespace millrace::splitindex
