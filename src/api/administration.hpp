#pragma once

// What the endpoints that describe and change indexes share.

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "api/call.hpp"
#include "metastore/change.hpp"

namespace millrace::api {

struct NamedIndex {
  std::string name;
  metastore::MetadataPointer metadata;
};

/// A change is durable before its reply, and there is no master to wait for.
void ignore_timeouts(query::Options& url);

/// The indexes that an expression names, by the URL's options. This finishes the URL.
Result<std::vector<NamedIndex>> take_indexes(Call& call, std::string_view expression);

/// The aliases of an index that the caller may know of.
metastore::Aliases reachable_aliases(const access::Caller& caller, const metastore::IndexMetadata& index);

Result<> acknowledge(Call& call);

using IndexOperations = std::vector<std::pair<std::string, metastore::Operation>>;

/// Commits them side by side, and goes on if all succeed.
void commit_each(Call& call, IndexOperations operations, std::function<Result<>()> next);

/// Creates an index from the templates that fit it, with Elasticsearch's request laid over them.
void create_index(const Services& services, const std::string& name, query::Json request,
                  metastore::CreateIndex::IfExists if_exists, Callback<metastore::MetadataPointer> done);

/// The index that takes what is written to a name, which may be an alias. Fails as `not_found` if it is yet to be made,
/// and as `forbidden` unless the caller reaches both.
Result<NamedIndex> find_destination(const Call& call, const std::string& name);

}  // namespace millrace::api
