#pragma once

// The stored forms that docs/storage-format.md describes. Parsing fails as `damaged`, or as `unsupported` on an unknown
// format version.

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "metastore/index_metadata.hpp"
#include "metastore/leases.hpp"

namespace millrace::metastore {

std::string to_json(const IndexMetadata& index);
std::string to_json(const SplitAnnotation& annotation);
std::string to_json(const Lease& lease);

/// Restores missing entries of the shard table.
Result<IndexMetadata> parse_index_json(std::string_view text);
Result<SplitAnnotation> parse_annotation(std::string_view text);
Result<Lease> parse_lease(std::string_view text);

}  // namespace millrace::metastore
