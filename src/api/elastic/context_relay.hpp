#pragma once

// A scroll or a point in time lives on the node that opened it, which its id names. In a cluster, the others pass its
// requests on to that node.

#include <memory>
#include <string>
#include <vector>

#include "api/elastic/search_contexts.hpp"
#include "api/router.hpp"

namespace millrace::api::elastic {

void serve_contexts(Router& router, const std::shared_ptr<SearchContexts>& contexts);

std::string new_context_id(const Services& services);

/// True if the context is another node's, which now answers the call. Its body must have been taken.
bool pass_to_keeper(Call& call, const std::string& context_id);

/// `SearchContexts::close` on every node.
void close_everywhere(Call& call, SearchContexts& contexts, const std::vector<std::string>& ids, bool scrolls,
                      Callback<std::vector<std::string>> done);

}  // namespace millrace::api::elastic
