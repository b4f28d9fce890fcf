#pragma once

#include <cstdint>
#include <string>

namespace millrace {

/// A source of random numbers. Thread-safe.
class Randomness {
 public:
  virtual ~Randomness() = default;

  virtual std::uint64_t next() = 0;

  /// 24 hexadecimal digits that no one else will draw.
  std::string unique_id();
};

/// Draws from the kernel.
class SystemRandomness final : public Randomness {
 public:
  std::uint64_t next() override;
};

}  // namespace millrace
