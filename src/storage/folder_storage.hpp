#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/executor.hpp"
#include "storage/storage.hpp"

namespace millrace::storage {

/// Storage in a local folder, with a file for each object. The first put creates the folder. Asynchronous reads run on
/// `io`. That and the clock must outlive it.
std::unique_ptr<Storage> make_folder_storage(const std::string& root, Executor& io, const Clock& clock,
                                             std::size_t max_open_files = 512);

}  // namespace millrace::storage
