#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "metastore/index_metadata.hpp"

namespace millrace::indexing {

/// The time of a split's newest document. A document's time is its time field or, if it has none, its arrival.
Time newest_time(const metastore::SplitMetadata& split, std::span<const std::string> time_fields);

/// The ids of the published splits that the index's retention no longer keeps.
std::vector<std::string> expired_splits(const metastore::IndexMetadata& index, Time now);

}  // namespace millrace::indexing
