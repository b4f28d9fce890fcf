#pragma once

#include <string>

#include "base/randomness.hpp"
#include "base/result.hpp"
#include "config/node_config.hpp"
#include "storage/file.hpp"

namespace millrace::cli {

/// A node's own folder, which no other node can use while this exists. It holds nothing that cannot be made again.
struct DataFolder {
  /// Creates the folder if need be, and empties its scratch folder.
  static Result<DataFolder> claim(const config::NodeConfig& config, Randomness& randomness);

  storage::File lock;
  std::string node_id;
  std::string scratch_folder;
};

}  // namespace millrace::cli
