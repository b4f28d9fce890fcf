#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "base/randomness.hpp"
#include "storage/memory_storage.hpp"
#include "support/manual_executor.hpp"

namespace millrace::testing {

/// A folder that is deleted with all that it holds.
struct TemporaryFolder {
  TemporaryFolder() { std::filesystem::create_directory(path); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  const std::string path = std::filesystem::temp_directory_path() / ("millrace-" + SystemRandomness().unique_id());
};

struct TestStorage {
  /// How many keys end like this.
  [[nodiscard]] std::size_t count(std::string_view suffix) const {
    return std::ranges::count_if(storage->list("").value(),
                                 [&](const auto& object) { return object.key.ends_with(suffix); });
  }

  ManualExecutor reads;
  std::unique_ptr<storage::Storage> storage = storage::make_memory_storage(reads);
};

/// Nothing for a success.
template <class T>
std::optional<ErrorKind> kind_of(const Result<T>& outcome) {
  return outcome ? std::nullopt : std::optional(outcome.error().kind);
}

}  // namespace millrace::testing
