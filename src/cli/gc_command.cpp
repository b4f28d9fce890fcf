#include <filesystem>

#include "cli/commands.hpp"
#include "cli/open_storage.hpp"
#include "cli/settings.hpp"
#include "indexing/garbage.hpp"
#include "metastore/layout.hpp"

namespace millrace::cli {
namespace {

Parameters gc_flags() {
  return storage_parameters() +
         Parameters{{"--grace", "TIME", "How long replaced splits are kept for running searches [10m]"}};
}

/// Prints a line for each index. One that fails does not stop the others.
Result<Exit> collect(const Arguments& arguments, const Program& program) {
  const config::NodeConfig config = TRY(read_settings(arguments, gc_flags()));
  const std::shared_ptr<Executor> io = program.make_pool(1);
  const config::StorageLocation location = config.storage_location();
  if (std::error_code error;
      location.kind == config::StorageLocation::Kind::folder && !std::filesystem::is_directory(location.path, error)) {
    return fail(ErrorKind::not_found, "there is no storage at {}", location.path);
  }
  const SystemClock clock;
  SystemRandomness randomness;
  const OpenStorage opened = TRY(open_storage(location, *io, clock, randomness).map_error(as_failure));
  const Duration grace = config.indexing.grace;

  std::size_t failures = 0;
  for (const std::string& index : TRY(opened.storage->list_folders())) {
    if (!metastore::check_index_name(index)) {
      continue;
    }
    if (const auto swept = indexing::collect_garbage(*opened.storage, index, clock, randomness, grace)) {
      fmt::print("{}: deleted {} files, {} bytes\n", index, swept->files, swept->bytes);
    } else {
      fmt::print(stderr, "{}: {}\n", index, swept.error().message);
      ++failures;
    }
  }
  TRY(opened.storage->discard_unfinished_puts(grace));
  if (failures > 0) {
    return fail(ErrorKind::io, "{} of the indexes could not be collected", failures);
  }
  return Exit::success;
}

}  // namespace

Command gc_command() {
  return {"gc", "Delete the files that no index needs; a node does this by itself", gc_flags(), collect};
}

}  // namespace millrace::cli
