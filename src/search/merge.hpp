#pragma once

#include <vector>

#include "base/completion.hpp"
#include "base/executor.hpp"
#include "search/index_search.hpp"
#include "search/search_service.hpp"

namespace millrace::search {

/// Merges the findings of a search's targets, given in their order, and fetches the documents of the hits. Whatever
/// may take long runs on `pool`. `reads` has the tally so far.
void merge_and_fetch(Search search, std::vector<IndexFindings> findings, Executor& pool, const ReadMeter& reads,
                     Completion<SearchResult> done);

}  // namespace millrace::search
