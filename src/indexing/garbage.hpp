#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/randomness.hpp"
#include "base/result.hpp"
#include "metastore/change.hpp"
#include "metastore/index_metadata.hpp"
#include "storage/storage.hpp"

namespace millrace::indexing {

// A collection has four steps: list the index's files, commit `AbandonSplits`, `sweep`, and commit what that gives.
// Shards and splits are recorded before their files are written, so a file that was listed before the commit, and that
// the committed state has no use for, will never be needed.

struct Swept {
  metastore::ForgetGarbage forget;
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
};

Result<std::vector<storage::ListedObject>> list_index_files(storage::Storage& storage, const std::string& index);

/// The incarnation of the split or segment that has this key. Nothing for any other file.
std::optional<std::string> incarnation_of(const std::string& index, const std::string& key);

/// Renews the spare. Then deletes published segments and unrecorded files, and the splits and incarnations that were
/// given up at least `grace` ago. Seals stay, and so does whatever it does not recognise.
Result<Swept> sweep(storage::Storage& storage, const std::string& index, std::span<const storage::ListedObject> files,
                    const metastore::IndexMetadata& metadata, Time now, Duration grace);

/// When the grace of something in the index next ends.
std::optional<Time> next_expiry(const metastore::IndexMetadata& metadata, Duration grace);

/// All four steps, for a caller that may block and has no metastore actor.
Result<Swept> collect_garbage(storage::Storage& storage, const std::string& index, const Clock& clock,
                              Randomness& randomness, Duration grace);

}  // namespace millrace::indexing
