#pragma once

#include <memory>
#include <stop_token>

#include "base/completion.hpp"
#include "base/executor.hpp"
#include "splitindex/search/split_task.hpp"
#include "storage/storage.hpp"

namespace millrace::search {

/// Takes a task to its end: it starts on the calling thread, and goes on on `pool` after each round of reads, so that
/// waiting for storage holds no thread.
void drive(std::shared_ptr<splitindex::SplitTask> task, const std::shared_ptr<const storage::Object>& object,
           Executor& pool, std::stop_token stop, Callback<> done);

}  // namespace millrace::search
