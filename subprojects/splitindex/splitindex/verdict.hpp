#pragma once

#include <cstdint>

namespace millrace::splitindex {

/// How many of a group of documents match, as far as can be told without reading them. `some` is always a safe answer.
/// In this order, the least of several verdicts is their "and" and the greatest their "or".
enum class Verdict : std::uint8_t { none, some, all };

constexpr Verdict opposite(Verdict verdict) {
  return static_cast<Verdict>(2 - static_cast<int>(verdict));
}

}  // namespace millrace::splitindex
