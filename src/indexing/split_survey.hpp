#pragma once

#include <memory>

#include "base/result.hpp"
#include "metastore/index_settings.hpp"
#include "metastore/split_metadata.hpp"
#include "splitindex/file/split.hpp"

namespace millrace::indexing {

/// Fills in `newest_time` and `tags` by searching a split that is in memory. The rest of the metadata must be there.
Result<> survey(const std::shared_ptr<const splitindex::Split>& split, const metastore::IndexSettings& settings,
                metastore::SplitMetadata& metadata);

// For these two, the split's file must never answer that it would have to wait.

/// The tags of the documents that do not match `left_out`.
Result<metastore::Tags> find_tags(const std::shared_ptr<const splitindex::Split>& split,
                                  const metastore::IndexSettings& settings, const splitindex::Query& left_out);

Result<std::uint64_t> count_matches(const std::shared_ptr<const splitindex::Split>& split, splitindex::Query query);

}  // namespace millrace::indexing
