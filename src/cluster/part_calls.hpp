#pragma once

// A `search::Part` across a link.

#include <functional>
#include <memory>
#include <string>

#include "base/metrics.hpp"
#include "cluster/calls.hpp"
#include "search/index_search.hpp"
#include "search/part.hpp"

namespace millrace::cluster {

void serve_parts(Calls& calls, search::LeafResources& resources, Metrics& metrics);

/// `on_fault` is called before a failure is passed on, if another node might do better.
std::shared_ptr<search::Part> open_remote_part(Calls& calls, const std::string& node_id,
                                               std::function<void()> on_fault);

}  // namespace millrace::cluster
