#pragma once

#include "splitindex/file/split_reader.hpp"
#include "splitindex/match/matcher.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// Evaluates a query as far as the split's dictionaries allow. The matcher refers to the query and the reader. It means
/// nothing if the loader has missed a page.
MatcherPointer compile(const Query& query, SplitReader& split);

}  // namespace millrace::splitindex
