#pragma once

#include <string>

#include "api/router.hpp"
#include "metastore/metastore_service.hpp"
#include "sources/source_roots.hpp"

namespace millrace::api::quickwit {

/// The endpoints under `indexes/{index}/sources`. The metastore and the roots outlive the router.
void add_source_routes(Router& router, metastore::MetastoreService& metastore, const sources::SourceRoots& roots);

/// A source's config as replies show it: JSON, with its secrets hidden.
Result<std::string> describe_source(const std::string& id, const metastore::Source& source);

}  // namespace millrace::api::quickwit
