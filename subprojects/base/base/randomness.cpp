#include "base/randomness.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace millrace {

std::string Randomness::unique_id() {
  const std::uint64_t high = next();
  const auto low = static_cast<std::uint32_t>(next());
  return fmt::format("{:016x}{:08x}", high, low);
}

std::uint64_t SystemRandomness::next() {
  std::uint64_t value = 0;
  if (::getentropy(&value, sizeof value) != 0) {
    throw std::system_error(errno, std::generic_category(), "getentropy");
  }
  return value;
}

}  // namespace millrace
