#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <iterator>
#include <random>
#include <string>
#include <utility>

namespace millrace::testing {

/// A source of choices that a seed replays.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t limit) { return bits() % limit; }
  /// Both ends are included.
  std::int64_t between(std::int64_t low, std::int64_t high) { return low + std::int64_t(below(high - low + 1)); }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  template <class Items>
  const auto& pick(const Items& items) {
    return items[below(std::size(items))];
  }

  template <class T>
  T one_of(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t left = std::size(items); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::mt19937_64 engine_;
};

/// Checks a property for the seeds 1 to `count`. In the environment, `MILLRACE_SEED` names the one seed to replay, and
/// `MILLRACE_EFFORT` multiplies the count.
template <class Property>
void for_each_seed(std::uint64_t count, const Property& property) {
  const char* replay = std::getenv("MILLRACE_SEED");
  const char* effort = std::getenv("MILLRACE_EFFORT");
  const std::uint64_t first = replay != nullptr ? std::stoull(replay) : 1;
  const std::uint64_t last = replay != nullptr ? first : count * (effort != nullptr ? std::stoull(effort) : 1);
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    INFO("replay with MILLRACE_SEED=", seed);
    Dice dice(seed);
    property(dice);
  }
}

}  // namespace millrace::testing
