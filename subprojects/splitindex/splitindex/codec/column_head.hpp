#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "splitindex/codec/hyperloglog.hpp"
#include "splitindex/document/column_type.hpp"

namespace millrace::splitindex {

inline constexpr std::uint32_t max_block_rows = 8192;

/// A document's place in its block.
using Row = std::uint16_t;

/// Where a strings page lies, and which strings of a longer list it holds.
struct StringsEntry {
  ByteRange page;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// The number of the page of a list that holds a string. There must be one.
std::size_t page_holding(std::span<const StringsEntry> pages, std::uint32_t index);

/// What is known of a column's values in one block without reading them.
struct BlockEntry {
  [[nodiscard]] bool has_several_per_row() const { return value_count != row_count; }
  [[nodiscard]] bool is_dense() const { return covers_block && !has_several_per_row(); }

  std::uint32_t block = 0;
  std::uint32_t value_count = 0;
  std::uint32_t row_count = 0;  ///< Of the rows that have a value.
  bool covers_block = false;    ///< Whether all do.
  Key least = 0;
  Key greatest = 0;
  ByteRange page;

  // For strings:
  std::uint64_t ordinal_mask = 0;       ///< Which 64ths of the dictionary it uses; see `ColumnHead::mask_shift`.
  std::uint64_t word_count = 0;         ///< Of all its values.
  std::vector<StringsEntry> variables;  ///< One string for each value; no pages if no value has a variable.
  std::uint32_t filter_offset = 0;      ///< Of its part in each page of the filter.
  std::uint32_t filter_part_bytes = 0;
};

/// The pages of a sorted list of strings.
struct DictionaryHead {
  [[nodiscard]] std::uint32_t size() const { return pages.empty() ? 0 : pages.back().first + pages.back().count; }
  /// The number of the one page that could hold a text.
  [[nodiscard]] std::size_t page_for(std::string_view text) const;

  std::vector<StringsEntry> pages;
  std::vector<std::string> separators;  ///< For each page: above the strings before it, and not above its own.
};

/// What the dictionary of a column of strings holds.
enum class TextLayout : std::uint8_t {
  values,     ///< Each distinct value, sorted.
  templates,  ///< Each distinct template, sorted.
  prose,      ///< The template of each value, in their order and as codes; see `prose.hpp`. It has no separators.
};

/// The tokens of a column of prose.
struct VocabularyHead {
  StringsEntry common;
  ByteRange common_counts;  ///< A packed array of how often each occurs, which lets a merge rank them.
  DictionaryHead rare;
  HyperLogLog<8> distinct_templates;
};

/// All that it takes to find any page of a column.
struct ColumnHead {
  /// Null if the column has no value there.
  [[nodiscard]] const BlockEntry* find(std::uint32_t block) const;
  /// An ordinal shifted right by this is its bit in `ordinal_mask`.
  [[nodiscard]] unsigned mask_shift() const;
  [[nodiscard]] bool is_templated() const { return layout != TextLayout::values; }
  [[nodiscard]] bool is_prose() const { return layout == TextLayout::prose; }

  ColumnName name;
  std::vector<BlockEntry> blocks;
  Key least = greatest_key;
  Key greatest = least_key;

  // For strings:
  TextLayout layout = TextLayout::values;
  DictionaryHead dictionary;
  VocabularyHead vocabulary;      ///< Only in prose.
  DictionaryHead word_index;      ///< See `word_index.hpp`. No pages if a sorted dictionary has only one.
  ByteRange counts;               ///< A packed array of how many rows have each entry. Empty if it is not kept.
  std::vector<ByteRange> filter;  ///< No pages if no value has a variable.
  std::uint64_t text_bytes = 0;   ///< With `distinct`, this lets a merge choose the layout.
  HyperLogLog<8> distinct;
};

std::string encode_head(const ColumnHead& head);

/// `block_starts` has each block's first row, then the number of rows.
ColumnHead decode_head(ColumnName name, std::string_view bytes, std::span<const std::uint32_t> block_starts);

}  // namespace millrace::splitindex
