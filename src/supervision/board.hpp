#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "supervision/lag.hpp"

namespace millrace::supervision {

enum class ActorState : std::uint8_t {
  running,
  restarting,  ///< It failed, and waits for the next generation.
  stopped,     ///< It waits too, because another of its group failed.
};

struct ActorStatus {
  std::string path;
  std::string index;
  std::string source;
  std::uint64_t generation = 0;
  ActorState state = ActorState::running;
  std::uint64_t restarts = 0;  ///< The generations that its own failure has ended.
  std::optional<std::string> last_error = {};
  std::uint64_t backlog = 0;
};

struct Event {
  Time time;
  std::string name;  ///< As in the supervision log.
  std::string actor;
  std::string reason;
};

/// What the supervisors of a node have seen, for whoever watches. Reading it asks no actor, so it answers even while
/// they are stuck. Thread-safe.
class Board {
 public:
  static constexpr std::size_t kept_events = 200;

  /// Tells apart a supervisor and the one that replaces it, whose actors have the same paths.
  using Owner = const void*;
  /// Thread-safe and quick.
  using BacklogGauge = std::function<std::uint64_t()>;

  explicit Board(const Clock& clock) : clock_(clock) {}

  /// The actor keeps its restarts and its last error from the owner's earlier generations.
  void started(Owner owner, ActorStatus actor, BacklogGauge backlog);
  void failed(Owner owner, const std::string& path, const std::string& reason);
  void stopped(Owner owner, const std::string& path, const std::string& reason);
  /// The whole group has gone, because of this actor.
  void restarting(Owner owner, const std::string& path, const std::string& reason);
  void remove(Owner owner);

  /// A new part of a source's lag, which counts for as long as it is kept.
  [[nodiscard]] std::shared_ptr<LagMeter> meter_lag(const std::string& index, const std::string& source);

  [[nodiscard]] Lag lag_of(const std::string& index, const std::string& source) const;
  /// In the order of their paths.
  [[nodiscard]] std::vector<ActorStatus> actors() const;
  /// Oldest first. When there are too many, those of actors that only started or stopped are the first to go.
  [[nodiscard]] std::vector<Event> events() const;

 private:
  struct Entry {
    ActorStatus status;
    BacklogGauge backlog;
  };

  ActorStatus& end(Owner owner, const std::string& path, ActorState state);
  void note(Event event);

  const Clock& clock_;
  mutable std::mutex mutex_;
  std::map<Owner, std::map<std::string, Entry>> groups_;
  std::deque<Event> events_;
  std::multimap<std::pair<std::string, std::string>, std::weak_ptr<const LagMeter>> meters_;  ///< By index and source.
};

}  // namespace millrace::supervision
