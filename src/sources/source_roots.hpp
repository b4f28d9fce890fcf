#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace millrace::sources {

/// The folders in which a node lets sources read. Whoever can reach the API can name a path, so the default is none.
class SourceRoots {
 public:
  SourceRoots() = default;

  /// Each folder must exist.
  static Result<SourceRoots> of(const std::vector<std::string>& folders);

  /// The path with its links followed. Fails as `invalid_argument`, alike whether or not there is such a file, unless
  /// that lies under a root.
  [[nodiscard]] Result<std::string> admit(const std::string& path) const;

 private:
  std::vector<std::string> prefixes_;  ///< Each ends in a slash.
};

}  // namespace millrace::sources
