#pragma once

#include <string_view>

#include "splitindex/match/dictionary_search.hpp"

namespace millrace::splitindex {

/// For a templated column with a word index. The words of templates come from there, and only a variable can add more.
/// Every word that passes starts with `prefix` and holds `piece`.
EntrySelection select_by_words(ColumnReader& column, std::string_view prefix, std::string_view piece,
                               const WordTest& passes);

}  // namespace millrace::splitindex
