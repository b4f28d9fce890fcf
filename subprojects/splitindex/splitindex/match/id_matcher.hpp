#pragma once

#include <span>

#include "splitindex/codec/footer.hpp"
#include "splitindex/match/matcher.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// Matches the documents whose places in their logs are in any of the ranges, of which none lies inside
/// another. It refers to the layout.
MatcherPointer match_ids(const RowLayout& layout, std::span<const IdRange> ranges);

}  // namespace millrace::splitindex
