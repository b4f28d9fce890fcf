#pragma once

#include "api/router.hpp"
#include "base/metrics.hpp"

namespace millrace::api {

/// `GET /metrics`, for Prometheus. The metrics outlive the router.
void add_metrics_route(Router& router, Metrics& metrics);

}  // namespace millrace::api
