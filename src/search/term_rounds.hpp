#pragma once

#include <memory>
#include <vector>

#include "search/index_search.hpp"

namespace millrace::search {

using AllFindings = std::shared_ptr<std::vector<IndexFindings>>;

/// Whether some node has left out buckets of terms.
bool has_omissions(const std::vector<IndexFindings>& findings);

/// Asks the other nodes for more of their terms, until the findings reduce to the exact answer. It works on `pool`,
/// where `done` runs too.
void settle_terms(SpecPointer spec, AllFindings findings, Executor& pool, Callback<> done);

}  // namespace millrace::search
