#include "cli/gc_command.hpp"

#include <filesystem>

#include "cli/open_storage.hpp"
#include "indexing/garbage.hpp"
#include "metastore/layout.hpp"

namespace millrace::cli {

Result<> run_gc(const config::NodeConfig& config, Executor& io) {
  const config::StorageLocation location = config.storage_location();
  if (std::error_code error;
      location.kind == config::StorageLocation::Kind::folder && !std::filesystem::is_directory(location.path, error)) {
    return fail(ErrorKind::not_found, "there is no storage at {}", location.path);
  }
  const SystemClock clock;
  SystemRandomness randomness;
  const OpenStorage opened = TRY(open_storage(location, io, clock, randomness));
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
  return failures == 0 ? Result<>() : fail(ErrorKind::io, "{} of the indexes could not be collected", failures);
}

}  // namespace millrace::cli
