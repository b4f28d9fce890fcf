#pragma once

// What a split tells of itself, for whoever must check it or has lost the record of it.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/result.hpp"
#include "splitindex/file/split.hpp"
#include "splitindex/query/pruning.hpp"

namespace millrace::splitindex {

// No file here may answer that it would have to wait.

Result<ByteRange> find_footer(std::string_view name, const SplitFile& file, std::uint64_t file_size);

/// Reads every page, and fails as `damaged` on the first whose checksum is wrong.
Result<> check_pages(const Split& split);

/// The ids of its documents, in the order of their rows.
std::vector<IdRange> id_ranges(const Split& split);

/// What its `SplitSummary` had for these time fields.
Result<std::vector<TimeBounds>> time_bounds(const Split& split, std::span<const std::string> fields);

}  // namespace millrace::splitindex
