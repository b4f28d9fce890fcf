#pragma once

#include <memory>

#include "base/clock.hpp"
#include "base/executor.hpp"
#include "base/randomness.hpp"
#include "config/node_config.hpp"
#include "storage/aws/session.hpp"
#include "storage/storage.hpp"

namespace millrace::cli {

struct OpenStorage {
  std::unique_ptr<storage::aws::Session> session;  ///< Null unless the storage is a bucket.
  std::unique_ptr<storage::Storage> storage;
};

/// The arguments must outlive it.
Result<OpenStorage> open_storage(const config::StorageLocation& location, Executor& io, const Clock& clock,
                                 Randomness& randomness);

}  // namespace millrace::cli
