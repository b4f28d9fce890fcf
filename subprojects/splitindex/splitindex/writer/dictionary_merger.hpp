#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "splitindex/codec/column_head.hpp"
#include "splitindex/document/interner.hpp"
#include "splitindex/file/column_reader.hpp"
#include "splitindex/writer/page_sink.hpp"
#include "splitindex/writer/sorted_lists.hpp"

namespace millrace::splitindex {

struct MergedDictionary {
  std::vector<Renumbering> renumberings;  ///< Of each stored column, then of the loose strings.
  std::vector<std::uint32_t> lengths;     ///< Of each entry, in words.
};

/// Writes the dictionary and the word index of `head` from the strings of `loose` and of the stored columns'
/// dictionaries.
MergedDictionary merge_dictionaries(const Interner& loose, std::span<ColumnReader* const> stored, ColumnHead& head,
                                    PageSink& sink);

}  // namespace millrace::splitindex
