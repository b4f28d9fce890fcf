#include "api/metrics_route.hpp"

namespace millrace::api {
namespace {

constexpr Metric fresh_bytes{"millrace_fresh_bytes", "Memory held by runs that are searchable but not published."};

}  // namespace

void add_metrics_route(Router& router, Metrics& metrics) {
  router.root("GET", "metrics", Need::read_all, "Get Prometheus metrics", [&metrics](Call& call) -> Result<> {
    metrics.set(fresh_bytes, {}, static_cast<double>(call.services.catalog.fresh_bytes()));
    call.reply_as("text/plain; version=0.0.4; charset=utf-8", metrics.text());
    return {};
  });
}

}  // namespace millrace::api
