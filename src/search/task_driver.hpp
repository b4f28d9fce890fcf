#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/completion.hpp"
#include "base/executor.hpp"
#include "search/read_meter.hpp"
#include "splitindex/search/split_task.hpp"
#include "storage/storage.hpp"

namespace millrace::search {

/// Gets the bytes of each range, or the first failure; and the meter, a round further if the store was asked.
using RoundDone = std::function<void(Result<std::vector<std::string>>, const ReadMeter&)>;

/// Reads the ranges side by side, and tallies them. `done` runs on `pool`.
void read_round(const storage::Object& object, std::span<const ByteRange> ranges, Executor& pool,
                const ReadMeter& reads, RoundDone done);

/// Takes a task to its end: it starts on the calling thread, and goes on on `pool` after each round of reads, so that
/// waiting for storage holds no thread.
void drive(std::shared_ptr<splitindex::SplitTask> task, const std::shared_ptr<const storage::Object>& object,
           Executor& pool, std::stop_token stop, const ReadMeter& reads, Callback<> done);

}  // namespace millrace::search
