#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "splitindex/codec/column_head.hpp"
#include "splitindex/document/interner.hpp"
#include "splitindex/file/column_reader.hpp"
#include "splitindex/writer/page_sink.hpp"

namespace millrace::splitindex {

/// For each number of a string in some source, its ordinal in the new dictionary.
using Renumbering = std::vector<std::uint32_t>;

/// Writes the dictionary and the word index of `head` from the strings of `loose` and of the stored columns'
/// dictionaries. Gives the renumbering of each stored column, then that of `loose`.
std::vector<Renumbering> merge_dictionaries(const Interner& loose, std::span<ColumnReader* const> stored,
                                            ColumnHead& head, PageSink& sink);

}  // namespace millrace::splitindex
