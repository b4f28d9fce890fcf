#pragma once

// Which documents an index's delete tasks have deleted from the splits that still hold them.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "metastore/index_metadata.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::metastore {

Result<splitindex::Query> query_of(const DeleteTask& task, std::string_view index);

/// Matches the documents that the tasks after this one delete.
Result<splitindex::Query> deleted_after(std::uint64_t task, std::string_view index, const IndexMetadata& metadata);

/// For each published split that may hold deleted documents, by its id, what matches them.
using Deletions = std::map<std::string, std::shared_ptr<const Result<splitindex::Query>>, std::less<>>;

/// Null if there are none.
std::shared_ptr<const Deletions> pending_deletions(std::string_view index, const IndexMetadata& metadata);

/// How many published splits may still hold documents that a task has deleted.
std::size_t splits_left_for(const DeleteTask& task, const IndexMetadata& metadata);

/// Marks the tasks that no split is left for, and forgets the oldest of those.
void finish_delete_tasks(IndexMetadata& metadata, Time now);

}  // namespace millrace::metastore
