#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <cstdint>
#include <functional>
#include <memory>

#include "supervision/board.hpp"

namespace millrace::actors {

enum class Scheduling : std::uint8_t {
  threads,  ///< On a few threads that share one queue, and sleep when it is empty.
  manual,   ///< One message at a time, on virtual time, as the caller drives CAF's test coordinator.
};

/// CAF's way to give every actor of a system the same objects.
struct SystemConfig : caf::actor_system_config {
  SystemClock clock;
  mutable supervision::Board board{clock};
  std::unique_ptr<caf::execution_unit> in_place;  ///< Null under manual scheduling, which orders every message.
};

/// What the supervisors of an `ActorSystem` report to.
supervision::Board& board_of(const caf::actor_system& system);

/// A CAF actor system. Its destructor waits for every actor to stop.
class ActorSystem {
 public:
  /// `extend` may add to the configuration.
  explicit ActorSystem(Scheduling scheduling, const std::function<void(caf::actor_system_config&)>& extend = nullptr);

  caf::actor_system& get() { return system_; }

 private:
  SystemConfig config_;
  caf::actor_system system_;
};

}  // namespace millrace::actors
