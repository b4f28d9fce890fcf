#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "metastore/index_metadata.hpp"

namespace millrace::api::quickwit {

using SplitList = std::span<const metastore::SplitMetadata* const>;

/// Takes Quickwit's name for it.
Result<metastore::SplitState> parse_split_state(std::string_view name);

/// The bounds of the first of the index's time fields that has any in the split. Null if none has.
const splitindex::TimeBounds* time_range_of(const metastore::SplitMetadata& split,
                                            const metastore::IndexMetadata& index);

std::int64_t in_seconds(Time time);
std::int64_t in_seconds(splitindex::Instant instant);

/// The config, the sources and their checkpoints.
Result<std::string> metadata_reply(const std::string& name, const metastore::IndexMetadata& index);

/// Totals over the published splits.
std::string description_reply(const std::string& name, const metastore::IndexMetadata& index);

std::string splits_reply(const std::string& name, const metastore::IndexMetadata& index, SplitList splits,
                         std::uint64_t offset);

/// The files that go with the index.
std::string files_reply(const metastore::IndexMetadata& index);

/// Quickwit's name for one incarnation of an index.
std::string uid_of(std::string_view name, const metastore::IndexMetadata& index);

}  // namespace millrace::api::quickwit
