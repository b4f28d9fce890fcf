#pragma once

#include <exception>

#include "base/result.hpp"

namespace millrace {

/// Runs work that gives a `Result` where no supervisor would see an exception, and makes one an `internal` failure.
template <class Work>
auto catching(Work&& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& bug) {
    return fail(ErrorKind::internal, "unexpected exception: {}", bug.what());
  }
}

}  // namespace millrace
