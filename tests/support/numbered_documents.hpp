#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "splitindex/document/batch.hpp"
#include "splitindex/file/split.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::testing {

splitindex::DocumentBatch batch_of(std::span<const std::string> documents);

/// Documents whose field `n` counts up from `first`.
splitindex::DocumentBatch numbered_batch(std::uint64_t first, std::uint64_t count);

/// The field `n` of each document that matches, in ascending order. The split is in memory.
std::vector<std::uint64_t> numbers_in(const std::shared_ptr<const splitindex::Split>& split,
                                      const splitindex::Query& query = {});

/// 0, 1, 2 and so on.
std::vector<std::uint64_t> first_numbers(std::uint64_t count);

}  // namespace millrace::testing
