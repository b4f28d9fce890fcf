#pragma once

#include <caf/error.hpp>
#include <exception>

#include "base/result.hpp"

namespace millrace::actors {

caf::error to_caf_error(const Error& error);

/// Undoes `to_caf_error`. Of CAF's own errors, a timeout is `timed_out`, a receiver that has gone or a plain shutdown
/// is `cancelled`, and the rest are `internal`.
Error from_caf_error(const caf::error& error);

/// An exception is a bug, so this is `internal`.
Error from_exception(const std::exception_ptr& exception);

}  // namespace millrace::actors
