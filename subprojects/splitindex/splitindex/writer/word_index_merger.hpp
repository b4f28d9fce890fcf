#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "splitindex/file/dictionary_reader.hpp"
#include "splitindex/writer/page_sink.hpp"
#include "splitindex/writer/word_index_builder.hpp"

namespace millrace::splitindex {

/// The new ordinal of an entry that the new dictionary lacks.
inline constexpr std::uint32_t no_ordinal = std::numeric_limits<std::uint32_t>::max();

struct StoredWordIndex {
  DictionaryReader* index = nullptr;
  std::span<const std::uint32_t> ordinals;  ///< The new one for each old one. They rise.
  std::span<const std::uint32_t> codes;     ///< In prose, the same for tokens, in any order.
};

/// Joins stored word indexes with that of the entries that none of them covers. `lengths` are for the empty word.
DictionaryHead merge_word_indexes(std::span<const StoredWordIndex> stored, WordIndexBuilder& rest,
                                  std::span<const std::uint32_t> lengths, PageSink& sink);

}  // namespace millrace::splitindex
