#pragma once

// Finds the entries of a column of prose that are worth reading.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "splitindex/match/dictionary_search.hpp"

namespace millrace::splitindex {

/// The entries that have all the folded words, and perhaps others: far more frequent words than the rarest are ignored.
OrdinalSet entries_with_rarest_words(ColumnReader& prose, std::span<const std::string> words);

/// The entries with a word that holds `piece`, which is folded, and passes. It goes by the vocabulary, which is much
/// smaller than the word index.
OrdinalSet entries_with_word_holding(ColumnReader& prose, std::string_view piece, const WordTest& passes);

/// Selects for a condition that only values with this piece, in some case, can meet.
EntrySelection select_holding(ColumnReader& prose, std::string_view piece);

}  // namespace millrace::splitindex
