#pragma once

// The spare is an earlier revision of `index.json`, from which a repair takes what no split tells: settings, aliases,
// sources and delete tasks. It is renewed when any of those changes, and before files are collected.

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "metastore/index_metadata.hpp"
#include "storage/storage.hpp"

namespace millrace::metastore {

std::string spare_key(std::string_view index);

/// Whether two revisions differ only in their splits and in the progress of their sources.
bool same_definition(const IndexMetadata& left, const IndexMetadata& right);

/// Nothing if it is missing or damaged.
Result<std::optional<IndexMetadata>> read_spare(storage::Storage& storage, std::string_view index);

/// Takes a revision that `index.json` has held, and leaves a spare that is as late as that alone.
Result<> renew_spare(storage::Storage& storage, std::string_view index, const IndexMetadata& metadata);

}  // namespace millrace::metastore
