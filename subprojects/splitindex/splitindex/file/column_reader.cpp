#include "splitindex/file/column_reader.hpp"

#include "splitindex/failure.hpp"
#include "splitindex/text/line_template.hpp"

namespace millrace::splitindex {

std::string_view FilterPage::part_of(const BlockEntry& entry) const {
  expect_intact(std::size_t{entry.filter_offset} + entry.filter_part_bytes <= bytes.size(), "a filter is cut short");
  return std::string_view(bytes).substr(entry.filter_offset, entry.filter_part_bytes);
}

CountsPage::CountsPage(std::string_view page, std::uint32_t dictionary_size) {
  ByteReader reader(page);
  PackedArray(reader, dictionary_size).unpack(counts);
  counts.resize(dictionary_size);
}

std::span<const std::uint32_t> ColumnReader::counts() {
  counts_ = loader_.load<CountsPage>(head_.counts, head_.dictionary.size());
  expect_intact(counts_->counts.size() == head_.dictionary.size(), "a column's counts do not fit its dictionary");
  return counts_->counts;
}

void ColumnReader::load_block(const BlockEntry& entry) {
  block_ = loader_.load<Block>(entry.page, head_, entry);
  // The cache knows a page by its offset alone, so this one may have been decoded for another entry.
  expect_intact(block_->size() == entry.value_count && block_->rows.empty() == entry.is_dense() &&
                    (type() != ColumnType::string || block_->greatest_offset < head_.dictionary.size()),
                "a block does not fit its entry");
  expect_intact(entry.is_dense() || block_->rows.back() < loader_.contents().layout().rows_in(entry.block),
                "a block's rows are out of range");
  block_entry_ = &entry;
}

simd::Packed ColumnReader::codes_to_scan(const BlockEntry& entry) {
  const Block& values = block(entry);
  return values.planes.for_scan(values.codes.view(), [&](std::size_t bytes) {
    if (PageCache* cache = loader_.contents().cache()) {
      cache->grow({&loader_.contents(), entry.page.offset}, &values, bytes);
    }
  });
}

const StringsPage& ColumnReader::variables(const StringsEntry& entry) {
  if (&entry != variables_entry_) {
    variables_ = load_strings(loader_, entry);
    variables_entry_ = &entry;
  }
  return *variables_;
}

std::string_view ColumnReader::text(const BlockEntry& entry, std::uint32_t index) {
  text_.clear();
  if (type() != ColumnType::string) {
    block(entry).append_spelling(type(), index, text_);
    return text_;
  }
  const std::uint32_t ordinal = block(entry).codes[index];
  if (entry.variables.empty()) {
    return entry_text(ordinal);
  }
  const StringsEntry& page = entry.variables[page_holding(entry.variables, index)];
  append_line(entry_text(ordinal), variables(page)[index - page.first], text_);
  return text_;
}

ValueView ColumnReader::value(const BlockEntry& entry, std::uint32_t index) {
  return type() == ColumnType::string ? text(entry, index) : value_of(block(entry).key_at(index));
}

ValueView ColumnReader::value_of(Key key) {
  return type() == ColumnType::string ? dictionary_.at(static_cast<std::uint32_t>(key)) : value_of_key(type(), key);
}

void ColumnReader::wish(const BlockEntry& entry) {
  loader_.wish(entry.page);
  for (const StringsEntry& page : entry.variables) {
    loader_.wish(page.page);
  }
  if (head_.is_prose()) {
    dictionary_.wish(ordinals_of(entry));
  }
}

void ColumnReader::wish(const BlockEntry& entry, std::uint32_t index) {
  loader_.wish(entry.page);
  if (!entry.variables.empty()) {
    loader_.wish(entry.variables[page_holding(entry.variables, index)].page);
  }
  if (head_.is_prose()) {
    dictionary_.wish(ordinals_of(entry).first + index);
  }
}

void ColumnReader::wish_shared() {
  if (head_.is_prose()) {
    vocabulary_.wish();
  } else {
    dictionary_.wish_if_small();
  }
}

}  // namespace millrace::splitindex
