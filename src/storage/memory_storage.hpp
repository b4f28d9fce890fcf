#pragma once

#include <memory>

#include "base/executor.hpp"
#include "storage/storage.hpp"

namespace millrace::storage {

/// Storage that lasts as long as the process. Asynchronous reads complete on `io`, which must outlive it.
std::unique_ptr<Storage> make_memory_storage(Executor& io);

}  // namespace millrace::storage
