#pragma once

// Generated ids come in series, which count up. An origin has only 12 random bits, and so pipelines that start in the
// same microsecond may share one. `index.json` keeps the origins of the push source apart, and its series start at
// zero. Those of the other sources differ in the high bits of their sequence too.

#include "base/randomness.hpp"
#include "splitindex/document/value.hpp"

namespace millrace::ingest {

/// The first id of the series that has this one.
constexpr splitindex::DocumentId series_of(splitindex::DocumentId id) {
  constexpr unsigned counted_bits = 40;
  return {id.origin, id.sequence >> counted_bits << counted_bits};
}

inline splitindex::DocumentId random_series(std::uint64_t origin, Randomness& randomness) {
  return series_of({origin, randomness.next() / 2});
}

}  // namespace millrace::ingest
