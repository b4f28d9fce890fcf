#pragma once

#include <caf/actor.hpp>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "actors/runtime/messaging.hpp"
#include "base/log.hpp"
#include "base/metrics.hpp"

namespace millrace::actors {

/// Keeps a group of actors alive as one generation, and reports to the supervision log and the board. When any of them
/// ends, it stops the rest, waits until all have gone and a back-off has passed, and starts the next generation.
///
/// It is part of the state of the actor that it is given, and only that actor may use it.
class Supervisor {
 public:
  struct Config {
    const Log& log;
    Metrics& metrics;
    std::string index;   ///< Empty if the group belongs to the node.
    std::string source;  ///< Empty if the group belongs to the index or the node.
    /// Starts a generation by calling `spawn` for each of its actors. The first call comes from the constructor.
    std::function<void(Supervisor&)> start;
    /// Told why a generation ended, once all of it has gone.
    std::function<void(const Error&)> on_failure = [](const Error& /*cause*/) {};
  };

  Supervisor(Self self, Config config);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  /// Stops the actors, and does not wait for them.
  ~Supervisor();

  /// False from the first failure in a generation until the next has started.
  [[nodiscard]] bool is_running() const;

  /// Stops when the present generation does. It is for work that outlives an actor.
  [[nodiscard]] std::stop_token stop_token() const;

  /// Adds `spawn_child(system, path, arguments...)` to the generation. The path is `index/source/role`.
  template <class Spawn, class... Arguments>
  auto spawn(std::string_view role, const Spawn& spawn_child, Arguments&&... arguments) {
    std::string path = path_of(role);
    auto child = spawn_child(self_.system(), path, std::forward<Arguments>(arguments)...);
    adopt(std::move(path), caf::actor_cast<caf::actor>(child));
    return child;
  }

 private:
  struct State;

  [[nodiscard]] std::string path_of(std::string_view role) const;
  void adopt(std::string path, const caf::actor& child);
  void start_generation();
  void on_exit(const std::string& path, const Error& reason);
  void schedule_restart();

  Self self_;
  std::shared_ptr<State> state_;  ///< Continuations watch it, to tell whether the supervisor is still there.
};

}  // namespace millrace::actors
