#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <cstdint>

namespace millrace::actors {

enum class Scheduling : std::uint8_t {
  threads,  ///< On a few threads that share one queue, and sleep when it is empty.
  manual,   ///< One message at a time, on virtual time, as the caller drives CAF's test coordinator.
};

/// A CAF actor system. Its destructor waits for every actor to stop.
class ActorSystem {
 public:
  explicit ActorSystem(Scheduling scheduling);

  caf::actor_system& get() { return system_; }

 private:
  caf::actor_system_config config_;
  caf::actor_system system_;
};

}  // namespace millrace::actors
