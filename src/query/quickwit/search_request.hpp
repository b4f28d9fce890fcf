#pragma once

#include "query/context.hpp"
#include "query/elastic/search_request.hpp"
#include "query/options.hpp"

namespace millrace::query::quickwit {

/// Takes all the options of a search, which are the same in a URL and in a body. Snippets become highlights.
Result<elastic::SearchRequest> take_search(Options& options, Context& context);

}  // namespace millrace::query::quickwit
