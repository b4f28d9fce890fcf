#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "splitindex/search/reduce.hpp"

namespace millrace::testing {

/// Does what `reduce` does, by way of so many excerpts for each index. They start with the fewest leaders that will do,
/// so that even a few terms take more rounds.
Result<splitindex::SearchOutcome> reduce_as_excerpts(const splitindex::SearchSpec& spec,
                                                     std::span<const std::vector<splitindex::LeafResult>> indexes,
                                                     std::size_t excerpts);

}  // namespace millrace::testing
