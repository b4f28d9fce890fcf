#pragma once

#include <stop_token>
#include <string>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/randomness.hpp"
#include "metastore/layout.hpp"
#include "sources/reader.hpp"
#include "sources/source_config.hpp"
#include "sources/source_roots.hpp"

namespace millrace::sources {

/// Whether this node may read the local files that a config names, and finds its `filepath` if that is one.
Result<> check_local_files(const SourceConfig& config, const SourceRoots& roots);

/// One of a source's readers, with all that it connects to.
struct ReadingJob {
  SourceConfig config;
  metastore::IndexLocation location;
  const SourceRoots& roots;
  const Clock& clock;
  Randomness& randomness;
  const Log& log;
  std::stop_token stop;

  /// Blocks until there is no more to read, a failure, or the stop.
  [[nodiscard]] Result<> run(Outlet& outlet) const;
};

}  // namespace millrace::sources
