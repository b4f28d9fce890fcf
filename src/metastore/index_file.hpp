#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/randomness.hpp"
#include "base/result.hpp"
#include "metastore/change.hpp"
#include "metastore/index_json.hpp"
#include "metastore/index_metadata.hpp"
#include "storage/storage.hpp"

namespace millrace::metastore {

/// One index's `index.json`, and what it held when last seen. Other processes may write it too. Calls block. Not
/// thread-safe.
class IndexFile {
 public:
  IndexFile(std::string_view index, storage::Storage& storage, const Clock& clock, Randomness& randomness);

  /// Only ever a state that storage has held; before the first call, that of an absent file.
  [[nodiscard]] const MetadataPointer& metadata() const { return metadata_; }

  /// A file that cannot be read is a failure, never an empty index.
  Result<> load();

  /// Makes the changes, in order, in one conditional write, and gives the verdict on each. If someone else wrote first,
  /// it judges them again on what that left. A failure is `unknown_outcome` if the write may have taken effect.
  Result<std::vector<Result<>>> commit(std::span<const Change> changes);

  Result<> commit(const Change& change);

 private:
  using Verdicts = std::vector<Result<>>;

  /// A write whose outcome storage did not tell.
  struct Doubt {
    std::string operation_id;
    std::uint64_t revision = 0;
    Verdicts verdicts;
    Error cause;
  };

  Result<> write(IndexMetadata next);
  Result<Verdicts> commit(std::span<const Change> changes, std::vector<Doubt>& doubts);
  Result<std::optional<Verdicts>> resolve(std::vector<Doubt>& doubts) const;

  std::string key_;
  storage::Storage& storage_;
  const Clock& clock_;
  Randomness& randomness_;
  MetadataPointer metadata_ = std::make_shared<const IndexMetadata>();
  std::optional<storage::Version> version_;
  IndexJsonWriter writer_;
};

}  // namespace millrace::metastore
