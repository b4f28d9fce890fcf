#pragma once

#include <span>
#include <string>
#include <string_view>

#include "splitindex/codec/column_head.hpp"

namespace millrace::splitindex {

/// Ends a block page with values that are not strings, given as they were spelled, and notes their least and greatest
/// key in the entry. `block.hpp` has the layout.
void put_scalars(std::string& page, ColumnType type, std::span<const std::string_view> spellings, BlockEntry& entry);

}  // namespace millrace::splitindex
