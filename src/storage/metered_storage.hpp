#pragma once

#include <atomic>

#include "base/metrics.hpp"
#include "storage/storage.hpp"

namespace millrace::storage {

/// Passes every call on to another storage, which outlives it, and counts them by their kind.
class MeteredStorage final : public Storage {
 public:
  explicit MeteredStorage(Storage& inner) : inner_(inner) {}

  /// Adds the totals so far.
  void report(Metrics& sample) const;

  std::shared_ptr<const Object> open(const std::string& key) override;
  Result<VersionedBytes> get(const std::string& key) override;
  Result<> put(const std::string& key, std::string_view bytes) override;
  Result<> put_file(const std::string& key, const ScratchFile& file) override;
  Result<Version> put_if(const std::string& key, std::string_view bytes,
                         const std::optional<Version>& expected) override;
  Result<std::vector<ListedObject>> list(const std::string& prefix) override;
  Result<std::vector<std::string>> list_folders() override;
  Result<> remove(const std::string& key) override;
  Result<> remove_all(const std::vector<std::string>& keys) override;
  Result<> discard_unfinished_puts(Duration age) override;

 private:
  class Meter;
  class MeteredObject;

  /// Atomic rather than in `Metrics`, whose lock would cost more than the read of a page.
  struct Tally {
    std::atomic<std::uint64_t> requests = 0;
    std::atomic<std::uint64_t> failures = 0;
    std::atomic<std::uint64_t> bytes = 0;
    std::atomic<std::uint64_t> nanoseconds = 0;
  };

  struct Tallies {
    Tally read;
    Tally get;
    Tally put;
    Tally list;
    Tally remove;
  };

  Storage& inner_;
  const std::shared_ptr<Tallies> tallies_ = std::make_shared<Tallies>();  ///< A read may end after this has gone.
};

}  // namespace millrace::storage
