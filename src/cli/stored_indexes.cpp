#include "cli/stored_indexes.hpp"

#include <filesystem>

#include "cli/terminal_text.hpp"
#include "metastore/layout.hpp"

namespace millrace::cli {

Result<std::unique_ptr<StoredIndexes>> StoredIndexes::open(const config::NodeConfig& config, const Program& program) {
  const config::StorageLocation location = config.storage_location();
  if (std::error_code error;
      location.kind == config::StorageLocation::Kind::folder && !std::filesystem::is_directory(location.path, error)) {
    return fail(ErrorKind::not_found, "there is no storage at {}", location.path);
  }
  auto indexes = std::make_unique<StoredIndexes>();
  indexes->io_ = program.make_pool(1);
  indexes->opened_ =
      TRY(open_storage(location, *indexes->io_, indexes->clock, indexes->randomness).transform_error(as_failure));
  return indexes;
}

Result<Exit> StoredIndexes::for_each(const std::vector<std::string>& names,
                                     const std::function<Result<>(const std::string&)>& visit) const {
  for (const std::string& name : names) {
    TRY(metastore::check_index_name(name));
  }
  Exit exit = Exit::success;
  for (const std::string& index : names.empty() ? TRY(storage().list_folders()) : names) {
    const Result<> visited = metastore::check_index_name(index) ? visit(index) : Result<>();
    // Storage may hold folders that are not indexes.
    if (!visited && !(names.empty() && visited.error().kind == ErrorKind::not_found)) {
      fmt::print(stderr, "{}: {}\n", index, printable(visited.error().message));
      exit = Exit::failure;
    }
  }
  return exit;
}

void tell_of(const std::string& index, const std::string& news) {
  fmt::print("{}: {}\n", index, printable(news));
}

}  // namespace millrace::cli
