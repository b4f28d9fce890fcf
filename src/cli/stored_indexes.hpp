#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/open_storage.hpp"

namespace millrace::cli {

/// The storage of a command that works on the files of indexes, and needs no node.
class StoredIndexes {
 public:
  static Result<std::unique_ptr<StoredIndexes>> open(const config::NodeConfig& config, const Program& program);

  [[nodiscard]] storage::Storage& storage() const { return *opened_.storage; }

  /// Visits the named indexes, or all if none is named. A failure is printed, and does not stop the others.
  [[nodiscard]] Result<Exit> for_each(const std::vector<std::string>& names,
                                      const std::function<Result<>(const std::string&)>& visit) const;

  SystemClock clock;
  SystemRandomness randomness;

 private:
  std::shared_ptr<Executor> io_;
  OpenStorage opened_;
};

/// Prints one line about an index.
void tell_of(const std::string& index, const std::string& news);

}  // namespace millrace::cli
