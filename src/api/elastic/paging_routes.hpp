#pragma once

#include <memory>

#include "api/elastic/search_contexts.hpp"
#include "api/router.hpp"

namespace millrace::api::elastic {

/// The further pages of a scroll, and the opening and closing of contexts.
void add_paging_routes(Router& router, const std::shared_ptr<SearchContexts>& contexts);

/// Opens a scroll whose first page is `first`, and gives its id.
ContextId open_scroll(SearchContexts& contexts, const access::Caller& owner, const Answer& first,
                      bool allow_partial_results, Duration keep_alive);

}  // namespace millrace::api::elastic
