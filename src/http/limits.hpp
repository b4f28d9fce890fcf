#pragma once

#include <cstddef>

#include "base/result.hpp"

namespace millrace::http {

/// Bodies up to this size get through while large ones have spent the budget, so that ingest cannot shut out searches.
inline constexpr std::size_t small_body_bytes = 64 << 10;

/// The pace that a client must keep up while it sends a request or reads a response.
inline constexpr std::size_t least_bytes_a_second = 4 << 10;

/// The kind of failure that a handler is asked to word for a connection past the limit. Like `access::forbidden`, it
/// lies beyond the kinds that the libraries name.
inline constexpr ErrorKind too_many_connections{0x81};

}  // namespace millrace::http
