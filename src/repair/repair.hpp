#pragma once

#include <functional>
#include <string>

#include "base/clock.hpp"
#include "base/randomness.hpp"
#include "base/result.hpp"
#include "storage/storage.hpp"

namespace millrace::repair {

struct Job {
  storage::Storage& storage;
  std::string index;
  const Clock& clock;
  Randomness& randomness;
  std::string scratch_folder;
  bool may_drop_damaged = false;                   ///< Whether it may give up documents that cannot be read.
  std::function<void(const std::string&)> report;  ///< Told each thing that has been done.
};

/// Rebuilds `index.json` if that is lost or damaged. It then drops the splits and segments that are, or else fails as
/// `damaged` with their names. What it drops or overwrites is first copied to its key plus `.damaged`. Nodes may be
/// running, and one that is cut short can be run again.
Result<> repair(const Job& job);

}  // namespace millrace::repair
