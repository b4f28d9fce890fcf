#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/query/query.hpp"

namespace millrace::metastore {

inline constexpr std::size_t max_tags = 256;
inline constexpr std::size_t max_tag_bytes = 256;
inline constexpr std::string_view keyword_suffix = ".keyword";

/// For some fields, every value that a split has under that name or its `.keyword` form, in ascending order. A field is
/// here only if its values are few, and all of them short strings or integers, which are kept as text.
using Tags = std::map<std::string, std::vector<std::string>, std::less<>>;

/// The tags of the merge of two splits.
Tags join_tags(const Tags& left, const Tags& right);

/// False only if no document of a split with these tags can match.
bool tags_may_match(const splitindex::Query& query, const Tags& tags);

}  // namespace millrace::metastore
