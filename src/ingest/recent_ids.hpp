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

/// The same for all the ids of one incarnation.
inline std::uint16_t family_of(const IdHash& id) {
  return static_cast<std::uint16_t>(id.second);
}

/// The sole right to store some ids, until the last copy of its pointer goes. One thread at a time may use each entry.
struct IdClaim {
  enum class Fate : std::uint8_t { not_stored, stored, unknown };

  std::vector<IdHash> ids;
  std::vector<Fate> fates = {};  ///< Of each id, as far as memory tells. The holder keeps them up to date.
  /// Ids that were stored up to this time may be missing from memory, and have to be looked for in the index.
  Time forgotten_up_to = Time::min();
};

/// Thread-safe.
class IdClaims {
 public:
  using Granted = std::function<void(std::shared_ptr<IdClaim>)>;

  virtual ~IdClaims() = default;

  /// Waits until no other claim has any of the ids, so that a repeat is refused only once the first copy is durable.
  /// `granted` runs within this call, or else on a thread that it must not keep for long.
  virtual void claim(std::vector<IdHash> ids, Granted granted) = 0;
};

/// The senders' own ids that have been stored lately.
class RecentIds final : public IdClaims {
 public:
  explicit RecentIds(const Clock& clock, std::size_t size = id_window_size);

  void claim(std::vector<IdHash> ids, Granted granted) override;

  /// Ids may have been stored until now without a claim from here.
  void doubt();

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace millrace::ingest
