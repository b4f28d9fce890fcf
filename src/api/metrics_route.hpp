#pragma once

#include "api/router.hpp"
#include "splitindex/file/page_cache.hpp"
#include "storage/cached_storage.hpp"
#include "storage/metered_storage.hpp"

namespace millrace::api {

/// What keeps totals of its own, beyond the router's services. All of it outlives the router.
struct Meters {
  const storage::MeteredStorage& storage;
  const splitindex::PageCache& pages;
  const storage::CachingStorage* disk = nullptr;  ///< Null unless the storage is a bucket.
};

/// `GET /metrics`, for Prometheus.
void add_metrics_route(Router& router, Meters meters);

}  // namespace millrace::api
