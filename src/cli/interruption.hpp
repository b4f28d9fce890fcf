#pragma once

#include "base/result.hpp"

namespace millrace::cli {

/// From now on the first SIGINT or SIGTERM only sets a mark, so that the command can end in order. The second kills.
void defer_interruption();

bool is_interrupted();

/// Fails once the mark is set.
Result<> check_interruption();

}  // namespace millrace::cli
