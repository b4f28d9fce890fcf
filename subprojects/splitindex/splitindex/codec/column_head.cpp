#include "splitindex/codec/column_head.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "splitindex/codec/prose.hpp"
#include "splitindex/codec/variable_filter.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {
namespace {

/// The pages of a list mostly follow each other, so each is stored as its gap from the last one, and its size.
class PageList {
 public:
  void put(std::string& out, ByteRange page) {
    put_varint(out, page.offset - std::exchange(end_, page.end()));
    put_varint(out, page.size);
  }

  ByteRange read(ByteReader& reader) {
    const std::uint64_t offset = end_ + reader.varint();
    const ByteRange page{offset, reader.varint()};
    expect_intact(page.size <= std::numeric_limits<std::uint32_t>::max(), "a page is too large");
    end_ = page.end();
    return page;
  }

 private:
  std::uint64_t end_ = 0;
};

std::uint32_t read_count(ByteReader& reader) {
  const std::uint64_t count = reader.varint();
  expect_intact(count < std::numeric_limits<std::int32_t>::max(), "a count is out of range");
  return static_cast<std::uint32_t>(count);
}

void put_strings_pages(std::string& out, std::span<const StringsEntry> pages, PageList& list) {
  put_varint(out, pages.size());
  for (const StringsEntry& entry : pages) {
    list.put(out, entry.page);
    put_varint(out, entry.count);
  }
}

std::vector<StringsEntry> read_strings_pages(ByteReader& reader, PageList& list) {
  std::vector<StringsEntry> pages(reader.count());
  std::uint32_t first = 0;
  for (StringsEntry& entry : pages) {
    entry = {list.read(reader), first, read_count(reader)};
    first += entry.count;
    expect_intact(entry.count > 0 && first < std::numeric_limits<std::int32_t>::max(), "a page's count is wrong");
  }
  return pages;
}

void put_dictionary(std::string& out, const DictionaryHead& dictionary) {
  PageList list;
  put_strings_pages(out, dictionary.pages, list);
  for (const std::string& separator : dictionary.separators) {
    put_sized(out, separator);
  }
}

DictionaryHead read_dictionary(ByteReader& reader) {
  PageList list;
  DictionaryHead dictionary{read_strings_pages(reader, list), {}};
  for (std::size_t page = 0; page < dictionary.pages.size(); ++page) {
    dictionary.separators.emplace_back(reader.sized());
  }
  return dictionary;
}

void put_prose(std::string& out, const ColumnHead& head) {
  const VocabularyHead& vocabulary = head.vocabulary;
  PageList list;
  list.put(out, vocabulary.common.page);
  put_varint(out, vocabulary.common.count);
  list.put(out, vocabulary.common_counts);
  put_dictionary(out, vocabulary.rare);
  out.append(vocabulary.distinct_templates.registers.begin(), vocabulary.distinct_templates.registers.end());
  put_strings_pages(out, head.dictionary.pages, list);
}

void read_registers(ByteReader& reader, HyperLogLog<8>& sketch) {
  std::ranges::copy(reader.bytes(sketch.registers.size()), sketch.registers.begin());
}

void read_prose(ByteReader& reader, ColumnHead& head) {
  VocabularyHead& vocabulary = head.vocabulary;
  PageList list;
  vocabulary.common = {list.read(reader), 0, read_count(reader)};
  vocabulary.common_counts = list.read(reader);
  vocabulary.rare = read_dictionary(reader);
  read_registers(reader, vocabulary.distinct_templates);
  head.dictionary.pages = read_strings_pages(reader, list);
  expect_intact(vocabulary.common.count <= max_common_tokens && vocabulary.rare.size() < max_tokens,
                "a vocabulary is too large");
  Key next = 0;
  for (const BlockEntry& entry : head.blocks) {
    const Key first = std::exchange(next, next + entry.value_count);
    expect_intact(entry.least == first && entry.greatest == next - 1, "the entries of prose do not follow its values");
  }
}

void put_strings_part(std::string& out, const ColumnHead& head) {
  put_fixed(out, static_cast<std::uint8_t>(head.layout));
  put_varint(out, head.text_bytes);
  out.append(head.distinct.registers.begin(), head.distinct.registers.end());
  if (head.is_prose()) {
    put_prose(out, head);
  } else {
    put_dictionary(out, head.dictionary);
  }
  put_dictionary(out, head.word_index);
  PageList().put(out, head.counts);
  PageList filter;
  put_varint(out, head.filter.size());
  for (const ByteRange page : head.filter) {
    filter.put(out, page);
  }
  PageList variables;
  for (const BlockEntry& entry : head.blocks) {
    put_fixed(out, entry.ordinal_mask);
    put_varint(out, entry.word_count);
    if (!head.filter.empty()) {
      put_varint(out, entry.filter_part_bytes);
      put_strings_pages(out, entry.variables, variables);
    }
  }
}

void read_strings_part(ByteReader& reader, ColumnHead& head) {
  head.layout = static_cast<TextLayout>(reader.fixed<std::uint8_t>());
  expect_intact(head.layout <= TextLayout::prose, "a column has no valid layout");
  head.text_bytes = reader.varint();
  read_registers(reader, head.distinct);
  if (head.is_prose()) {
    read_prose(reader, head);
  } else {
    head.dictionary = read_dictionary(reader);
  }
  head.word_index = read_dictionary(reader);
  expect_intact(!head.is_prose() || head.word_index.size() > 0, "prose lacks its word index");
  head.counts = PageList().read(reader);
  expect_intact(head.least >= 0 && head.greatest < head.dictionary.size(), "a column's ordinals are out of range");
  PageList filter;
  head.filter.resize(reader.count());
  expect_intact(head.filter.empty() || head.filter.size() == filter_part_count, "a filter lacks parts");
  for (ByteRange& page : head.filter) {
    page = filter.read(reader);
  }
  PageList variables;
  std::uint32_t filter_offset = 0;
  for (BlockEntry& entry : head.blocks) {
    entry.ordinal_mask = reader.fixed<std::uint64_t>();
    entry.word_count = reader.varint();
    if (!head.filter.empty()) {
      entry.filter_part_bytes = read_count(reader);
      entry.filter_offset = std::exchange(filter_offset, filter_offset + entry.filter_part_bytes);
      entry.variables = read_strings_pages(reader, variables);
      expect_intact(
          entry.variables.empty() || entry.variables.back().first + entry.variables.back().count == entry.value_count,
          "a block's variables do not fit its values");
    }
  }
}

}  // namespace

std::size_t page_holding(std::span<const StringsEntry> pages, std::uint32_t index) {
  std::size_t page = 0;
  for (std::size_t left = pages.size(); left > 1; left -= left / 2) {  // Without branches, which no one could predict.
    page += pages[page + (left / 2)].first <= index ? left / 2 : 0;
  }
  return page;
}

std::size_t DictionaryHead::page_for(std::string_view text) const {
  return std::upper_bound(separators.begin() + 1, separators.end(), text) - separators.begin() - 1;
}

const BlockEntry* ColumnHead::find(std::uint32_t block) const {
  if (block < blocks.size() && blocks[block].block == block) {
    return &blocks[block];
  }
  const auto found = std::ranges::lower_bound(blocks, block, {}, &BlockEntry::block);
  return found != blocks.end() && found->block == block ? &*found : nullptr;
}

unsigned ColumnHead::mask_shift() const {
  return std::bit_width((dictionary.size() - 1) / 64);
}

std::string encode_head(const ColumnHead& head) {
  std::string out;
  put_varint(out, head.blocks.size());
  PageList list;
  std::uint32_t next_block = 0;
  for (const BlockEntry& entry : head.blocks) {
    put_varint(out, entry.block - std::exchange(next_block, entry.block + 1));
    put_varint(out, entry.row_count);
    put_varint(out, entry.value_count - entry.row_count);
    put_varint(out, static_cast<std::uint64_t>(entry.least));
    put_varint(out, static_cast<std::uint64_t>(entry.greatest) - static_cast<std::uint64_t>(entry.least));
    list.put(out, entry.page);
  }
  if (head.name.type == ColumnType::string) {
    put_strings_part(out, head);
  }
  return out;
}

ColumnHead decode_head(ColumnName name, std::string_view bytes, std::span<const std::uint32_t> block_starts) {
  ColumnHead head;
  head.name = name;
  ByteReader reader(bytes);
  head.blocks.resize(reader.count());
  PageList list;
  std::uint32_t next_block = 0;
  for (BlockEntry& entry : head.blocks) {
    entry.block = next_block + read_count(reader);
    next_block = entry.block + 1;
    expect_intact(next_block < block_starts.size(), "a column has a block that the split lacks");
    const std::uint32_t rows_in_block = block_starts[next_block] - block_starts[entry.block];
    entry.row_count = read_count(reader);
    entry.covers_block = entry.row_count == rows_in_block;
    entry.value_count = entry.row_count + read_count(reader);
    const std::uint64_t least = reader.varint();
    entry.least = static_cast<Key>(least);
    entry.greatest = static_cast<Key>(least + reader.varint());
    entry.page = list.read(reader);
    expect_intact(entry.row_count > 0 && entry.row_count <= rows_in_block && entry.least <= entry.greatest,
                  "a block's entry contradicts itself");
    head.least = std::min(head.least, entry.least);
    head.greatest = std::max(head.greatest, entry.greatest);
  }
  if (name.type == ColumnType::string) {
    read_strings_part(reader, head);
  }
  expect_intact(reader.ok() && reader.at_end() && !head.blocks.empty(), "a column's head has the wrong length");
  return head;
}

}  // namespace millrace::splitindex
