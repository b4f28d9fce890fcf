#pragma once

#include "splitindex/collect/collector.hpp"

namespace millrace::splitindex {

/// For terms `by_pattern`. It reads no variable, and works out the pattern of each dictionary entry once.
CollectorPointer make_pattern_collector(const CollectorSetup& setup);

}  // namespace millrace::splitindex
