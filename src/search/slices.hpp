#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "base/completion.hpp"
#include "base/executor.hpp"
#include "search/read_meter.hpp"
#include "search/search_service.hpp"
#include "search/split_cache.hpp"

namespace millrace::search {

/// Searches one split. It starts on the calling thread, and calls on up to `threads` of the pool if that pays.
void search_in_slices(const OpenSplit& split, const SpecPointer& spec, Executor& pool, std::uint32_t threads,
                      const std::stop_token& stop, const ReadMeter& reads,
                      Callback<std::vector<splitindex::LeafResult>> done);

}  // namespace millrace::search
