#pragma once

#include "api/router.hpp"
#include "splitindex/file/page_cache.hpp"
#include "storage/metered_storage.hpp"

namespace millrace::api {

/// `GET /metrics`, for Prometheus. The storage and the cache outlive the router.
void add_metrics_route(Router& router, const storage::MeteredStorage& storage, const splitindex::PageCache& pages);

}  // namespace millrace::api
