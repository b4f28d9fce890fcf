#pragma once

#include "api/router.hpp"
#include "metastore/metastore_service.hpp"

namespace millrace::api::quickwit {

/// The endpoints under `indexes`, other than those of sources. The metastore outlives the router.
void add_index_routes(Router& router, metastore::MetastoreService& metastore);

}  // namespace millrace::api::quickwit
