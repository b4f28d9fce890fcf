#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "splitindex/codec/block.hpp"
#include "splitindex/file/dictionary_reader.hpp"
#include "splitindex/file/page_loader.hpp"
#include "splitindex/file/vocabulary_reader.hpp"

namespace millrace::splitindex {

/// One page of a column's variable filter.
struct FilterPage {
  explicit FilterPage(std::string_view page) : bytes(page) {}

  [[nodiscard]] std::size_t memory_bytes() const { return bytes.size(); }
  [[nodiscard]] std::string_view part_of(const BlockEntry& entry) const;

  std::string bytes;
};

/// How many rows have each entry of a column's dictionary.
struct CountsPage {
  CountsPage(std::string_view page, std::uint32_t dictionary_size);

  [[nodiscard]] std::size_t memory_bytes() const { return counts.size() * sizeof counts[0]; }

  std::vector<std::uint32_t> counts;
};

/// Reads one column. A block, a page or a text that it gives is valid until it is asked for another.
class ColumnReader {
 public:
  ColumnReader(PageLoader& loader, const ColumnHead& head)
      : loader_(loader),
        head_(head),
        dictionary_(loader, head.dictionary),
        vocabulary_(loader, head.vocabulary),
        word_index_(loader, head.word_index) {}

  [[nodiscard]] PageLoader& loader() const { return loader_; }
  [[nodiscard]] const ColumnHead& head() const { return head_; }
  [[nodiscard]] ColumnType type() const { return head_.name.type; }
  /// Whether equal values have equal keys and keys sort as values do, as in all but templated columns.
  [[nodiscard]] bool has_keys() const { return !head_.is_templated(); }
  /// Whether its keys are ordinals of whole strings.
  [[nodiscard]] bool has_whole_strings() const { return type() == ColumnType::string && has_keys(); }
  [[nodiscard]] bool has_counts() const { return head_.counts.size > 0; }

  std::span<const std::uint32_t> counts();
  DictionaryReader& dictionary() { return dictionary_; }
  VocabularyReader& vocabulary() { return vocabulary_; }
  DictionaryReader& word_index() { return word_index_; }

  /// The value or the template that an entry of the dictionary stands for.
  std::string_view entry_text(std::uint32_t ordinal) {
    return head_.is_prose() ? vocabulary_.spell(dictionary_.at(ordinal)) : dictionary_.at(ordinal);
  }

  const Block& block(const BlockEntry& entry) {
    if (&entry != block_entry_) {
      load_block(entry);
    }
    return *block_;
  }

  /// A block's codes, for one call of `simd::match_range`.
  simd::Packed codes_to_scan(const BlockEntry& entry);

  const StringsPage& variables(const StringsEntry& entry);

  /// A value as it was spelled; a string without quotes or escapes.
  std::string_view text(const BlockEntry& entry, std::uint32_t index);
  ValueView value(const BlockEntry& entry, std::uint32_t index);
  /// Only if it `has_keys`.
  ValueView value_of(Key key);

  /// Wishes for a block and all that its values alone need.
  void wish(const BlockEntry& entry);
  /// The same for one value.
  void wish(const BlockEntry& entry, std::uint32_t index);
  /// Wishes for what the values of all blocks share, if that costs less than waiting for storage once more.
  void wish_shared();

 private:
  void load_block(const BlockEntry& entry);

  PageLoader& loader_;
  const ColumnHead& head_;
  DictionaryReader dictionary_;
  VocabularyReader vocabulary_;
  DictionaryReader word_index_;
  const BlockEntry* block_entry_ = nullptr;
  std::shared_ptr<const Block> block_;
  const StringsEntry* variables_entry_ = nullptr;
  std::shared_ptr<const StringsPage> variables_;
  std::shared_ptr<const CountsPage> counts_;
  std::string text_;
};

}  // namespace millrace::splitindex
