#include "ingest/recent_ids.hpp"

#include <absl/container/flat_hash_set.h>
#include <xxhash.h>

#include <algorithm>
#include <mutex>

#include "base/checksum.hpp"

namespace millrace::ingest {

IdHash hash_id(std::string_view incarnation, std::string_view id) {
  const std::uint64_t seed = checksum(incarnation);
  const XXH128_hash_t hash = XXH3_128bits_withSeed(id.data(), id.size(), seed);
  return {hash.high64, hash.low64 << 16 | static_cast<std::uint16_t>(seed)};
}

/// Stored ids are in two generations. When the young one is full or as old as the window, the old one is dropped.
class RecentIds::State : public std::enable_shared_from_this<State> {
 public:
  State(const Clock& clock, std::size_t size)
      : clock_(clock), size_(size), young_since_(clock.now()), forgotten_up_to_(young_since_) {}

  void claim(std::vector<IdHash> ids, Granted granted) {
    std::unique_lock lock(mutex_);
    if (std::ranges::any_of(ids, [&](const IdHash& id) { return claimed_.contains(id); })) {
      waiting_.emplace_back(std::move(ids), std::move(granted));
      return;
    }
    const Time now = clock_.now();
    if (young_.size() >= size_ || now - young_since_ >= id_window) {
      old_ = std::exchange(young_, {});
      young_since_ = now;
    }
    auto claim = std::make_unique<IdClaim>(std::move(ids));
    claim->forgotten_up_to = now - forgotten_up_to_ < id_window ? forgotten_up_to_ : Time::min();
    for (const IdHash& id : claim->ids) {
      claimed_.insert(id);
      claim->fates.push_back(young_.contains(id) || old_.contains(id) ? IdClaim::Fate::stored
                                                                      : IdClaim::Fate::not_stored);
    }
    lock.unlock();
    granted(
        {claim.release(), [self = shared_from_this()](IdClaim* ended) { self->end(std::unique_ptr<IdClaim>(ended)); }});
  }

  void doubt() {
    const std::scoped_lock lock(mutex_);
    forgotten_up_to_ = clock_.now();
  }

 private:
  void end(std::unique_ptr<IdClaim> claim) {
    std::unique_lock lock(mutex_);
    for (std::size_t place = 0; place < claim->ids.size(); ++place) {
      claimed_.erase(claim->ids[place]);
      if (claim->fates[place] == IdClaim::Fate::stored) {
        young_.insert(claim->ids[place]);
      } else if (claim->fates[place] == IdClaim::Fate::unknown) {
        forgotten_up_to_ = clock_.now();
      }
    }
    auto waiting = std::exchange(waiting_, {});
    lock.unlock();
    for (auto& [ids, granted] : waiting) {
      this->claim(std::move(ids), std::move(granted));
    }
  }

  const Clock& clock_;
  const std::size_t size_;

  std::mutex mutex_;
  absl::flat_hash_set<IdHash> claimed_;
  absl::flat_hash_set<IdHash> young_;
  absl::flat_hash_set<IdHash> old_;
  Time young_since_;
  Time forgotten_up_to_;
  std::vector<std::pair<std::vector<IdHash>, Granted>> waiting_;
};

RecentIds::RecentIds(const Clock& clock, std::size_t size) : state_(std::make_shared<State>(clock, size)) {}

void RecentIds::claim(std::vector<IdHash> ids, Granted granted) {
  state_->claim(std::move(ids), std::move(granted));
}

void RecentIds::doubt() {
  state_->doubt();
}

}  // namespace millrace::ingest
