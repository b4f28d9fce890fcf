#pragma once

#include "base/result.hpp"
#include "mapping/mapping.hpp"

namespace millrace::mapping {

/// The only way to a mapping that an index may have: all that it names exists, and it is within the limits.
Result<MappingPointer> checked(Mapping mapping);

/// Lays more fields over a mapping, as Elasticsearch's `PUT _mapping` does. A declared field keeps its type.
Result<MappingPointer> extended(Mapping mapping, const Mapping& more);

}  // namespace millrace::mapping
