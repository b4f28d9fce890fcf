#include "cli/data_folder.hpp"

#include <fcntl.h>

#include <filesystem>

namespace millrace::cli {
namespace {

namespace fs = std::filesystem;

Result<> make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return error ? fail(ErrorKind::io, "cannot create {}: {}", path.string(), error.message()) : Result<>();
}

Result<std::string> kept_node_id(const storage::File& file, Randomness& randomness) {
  std::string id = TRY(file.read_all());
  if (id.empty()) {
    id = randomness.unique_id();
    TRY(file.append(id));
    TRY(file.sync());
  }
  id.erase(id.find_last_not_of('\n') + 1);
  if (const Result<std::string> parsed = config::parse_node_id(id); !parsed) {
    return fail(ErrorKind::damaged, "{}: {}", file.path(), parsed.error().message);
  }
  return id;
}

}  // namespace

Result<DataFolder> DataFolder::claim(const config::NodeConfig& config, Randomness& randomness) {
  const fs::path root = config.data_dir;
  TRY(make_folder(root));
  storage::File lock = TRY(storage::File::open(root / "node-id", O_RDWR | O_CREAT));
  if (!TRY(lock.try_lock())) {
    return fail(ErrorKind::conflict, "another node is using {}", config.data_dir);
  }
  std::string node_id = config.node_id ? *config.node_id : TRY(kept_node_id(lock, randomness));

  // The name is one that a user's own folder is unlikely to have, since it is emptied.
  const fs::path scratch = root / ".millrace-scratch";
  std::error_code ignored;
  fs::remove_all(scratch, ignored);
  TRY(make_folder(scratch));
  return DataFolder{std::move(lock), std::move(node_id), scratch};
}

}  // namespace millrace::cli
