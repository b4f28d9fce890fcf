#pragma once

#include <memory>
#include <string>

#include "base/result.hpp"
#include "splitindex/file/split.hpp"
#include "storage/storage.hpp"

namespace millrace::indexing {

/// Opens a split for a thread that may wait, and that has no use for a cache. One that is missing is `damaged`.
Result<std::shared_ptr<const splitindex::Split>> open_stored(storage::Storage& storage, const std::string& key,
                                                             ByteRange footer);

Result<ByteRange> find_footer(storage::Storage& storage, const storage::ListedObject& file);

}  // namespace millrace::indexing
