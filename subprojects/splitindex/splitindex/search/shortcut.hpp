#pragma once

// A column counts the rows of each of its entries. Where a search takes in most of a split, it is quicker to start
// from those counts, and to subtract the rows that are left out, than to scan the rest.

#include "splitindex/file/split_reader.hpp"
#include "splitindex/match/matcher.hpp"
#include "splitindex/search/leaf_search.hpp"

namespace millrace::splitindex {

/// Reads no page, so all the slices of a split agree on it.
bool has_shortcut(const SearchSpec& spec, const Matcher& matcher, SplitReader& split);

/// Gives the count and the aggregations of the whole split.
void take_shortcut(const SearchSpec& spec, Matcher& matcher, SplitReader& split, LeafResult& result);

}  // namespace millrace::splitindex
