#pragma once

// The stored forms that docs/storage-format.md describes. Parsing fails as `damaged`, or as `unsupported` on an unknown
// format version.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "metastore/index_metadata.hpp"
#include "metastore/leases.hpp"

namespace millrace::metastore {

/// Writes one revision of `index.json` after another. Most splits are the same as in the last, and their text is
/// copied.
class IndexJsonWriter {
 public:
  /// The text is valid until the next call.
  std::string_view write(MetadataPointer index);

 private:
  MetadataPointer last_ = std::make_shared<const IndexMetadata>();
  std::shared_ptr<const void> text_;
  std::vector<std::string_view> split_texts_;  ///< Parts of `text_`, one for each split of `last_`.
};

std::string to_json(const SplitAnnotation& annotation);
std::string to_json(const Lease& lease);

/// Restores missing entries of the shard table.
Result<IndexMetadata> parse_index_json(std::string_view text);
Result<SplitAnnotation> parse_annotation(std::string_view text);
Result<Lease> parse_lease(std::string_view text);

}  // namespace millrace::metastore
