#pragma once

#include <caf/actor_system_config.hpp>

namespace millrace::actors {

/// Runs actors on threads that share one queue. Under work stealing, the children of a fan-out wake no other thread,
/// and idle threads poll.
void schedule_on_threads(caf::actor_system_config& config);

}  // namespace millrace::actors
