#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.hpp"

namespace millrace::ingest {

/// A sender's own id is remembered for at least this long, unless the node takes more than `id_window_size` since.
inline constexpr std::chrono::minutes id_window{10};
inline constexpr std::size_t id_window_size = 3'000'000;

/// Wide enough that no two ids ever share one.
using IdHash = std::pair<std::uint64_t, std::uint64_t>;

IdHash hash_id(std::string_view incarnation, std::string_view id);

/// The sole right to store some ids, until the last copy of its pointer goes. One thread at a time may use each entry.
struct IdClaim {
  enum class Fate : std::uint8_t { not_stored, stored, unknown };

  std::vector<IdHash> ids;
  std::vector<Fate> fates = {};  ///< Of each id, as far as memory tells. The holder keeps them up to date.
  /// Ids that were stored up to this time may be missing from memory, and have to be looked for in the index.
  Time forgotten_up_to = Time::min();
};

/// The senders' own ids that this node has stored lately. Thread-safe.
class RecentIds {
 public:
  explicit RecentIds(const Clock& clock, std::size_t size = id_window_size);

  /// Waits until no other claim has any of the ids, so that a repeat is refused only once the first copy is durable.
  /// `granted` runs within this call, or else on the thread that drops the claim that was in the way.
  void claim(std::vector<IdHash> ids, std::function<void(std::shared_ptr<IdClaim>)> granted);

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace millrace::ingest
