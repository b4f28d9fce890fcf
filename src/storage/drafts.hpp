#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <utility>

#include "base/clock.hpp"
#include "base/executor.hpp"
#include "base/randomness.hpp"
#include "storage/scratch_file.hpp"

namespace millrace::storage {

/// The empty files that the puts of a folder start from. Creating one can take as long as all the rest of a small put,
/// so while puts follow each other closely, the next is created on the side. Thread-safe. Make it with
/// `std::make_shared`.
class Drafts : public std::enable_shared_from_this<Drafts> {
 public:
  Drafts(std::filesystem::path folder, Executor& io, const Clock& clock)
      : folder_(std::move(folder)), io_(io), clock_(clock) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// The folder must exist.
  Result<std::shared_ptr<ScratchFile>> start();

 private:
  Result<std::shared_ptr<ScratchFile>> create();
  void prepare();

  const std::filesystem::path folder_;
  Executor& io_;
  const Clock& clock_;
  SystemRandomness randomness_;

  std::mutex mutex_;
  Time last_start_;
  bool is_preparing_ = false;
  std::shared_ptr<ScratchFile> prepared_;
};

}  // namespace millrace::storage
