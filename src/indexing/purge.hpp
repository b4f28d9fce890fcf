#pragma once

#include <optional>
#include <set>
#include <string>

#include "indexing/split_factory.hpp"
#include "metastore/change.hpp"

namespace millrace::indexing {

/// One step towards having no deleted document in storage.
struct PurgeStep {
  metastore::RecordPurge record;
  std::optional<Package> rewritten = {};  ///< A split without the documents, to be published in place of its parent.
};

/// The oldest split that may hold deleted documents and is not set aside, or null.
const metastore::SplitMetadata* next_to_purge(const metastore::IndexMetadata& index,
                                              const std::set<std::string>& set_aside);

/// Looks into a split, and rewrites it only if some of its documents are deleted and others are not. It also clears all
/// the splits whose times or tags are enough to tell. It takes long.
Result<PurgeStep> purge(SplitFactory factory, const metastore::IndexMetadata& index,
                        const metastore::SplitMetadata& split);

}  // namespace millrace::indexing
