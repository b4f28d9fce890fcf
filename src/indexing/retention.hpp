#pragma once

#include <string>
#include <vector>

#include "base/clock.hpp"
#include "metastore/index_metadata.hpp"

namespace millrace::indexing {

/// The ids of the published splits that the index's retention no longer keeps.
std::vector<std::string> expired_splits(const metastore::IndexMetadata& index, Time now);

}  // namespace millrace::indexing
