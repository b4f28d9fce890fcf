#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "splitindex/file/column_reader.hpp"

namespace millrace::splitindex {

using EntryHashes = std::vector<std::uint64_t>;

/// The `checksum` of each entry of a column's dictionary. They are kept in the page cache.
std::shared_ptr<const EntryHashes> load_entry_hashes(ColumnReader& column);

}  // namespace millrace::splitindex
