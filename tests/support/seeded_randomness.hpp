#pragma once

#include <random>

#include "base/randomness.hpp"

namespace millrace::testing {

/// For tests that run on one thread.
class SeededRandomness final : public Randomness {
 public:
  explicit SeededRandomness(std::uint64_t seed = 1) : engine_(seed) {}

  std::uint64_t next() override { return engine_(); }
  std::uint64_t below(std::uint64_t limit) { return next() % limit; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace millrace::testing
