#include "cli/commands.hpp"
#include "cli/settings.hpp"
#include "cli/stored_indexes.hpp"
#include "indexing/garbage.hpp"

namespace millrace::cli {
namespace {

Parameters gc_flags() {
  return storage_parameters() +
         Parameters{{"--grace", "TIME", "How long replaced splits are kept for running searches [10m]"}};
}

Result<Exit> collect(const Arguments& arguments, const Program& program) {
  const config::NodeConfig config = TRY(read_settings(arguments, gc_flags()));
  const auto indexes = TRY(StoredIndexes::open(config, program));
  const Duration grace = config.indexing.grace;
  const Exit exit = TRY(indexes->for_each({}, [&](const std::string& index) -> Result<> {
    const indexing::Swept swept =
        TRY(indexing::collect_garbage(indexes->storage(), index, indexes->clock, indexes->randomness, grace));
    tell_of(index, fmt::format("deleted {} files, {} bytes", swept.files, swept.bytes));
    return {};
  }));
  TRY(indexes->storage().discard_unfinished_puts(grace));
  return exit;
}

}  // namespace

Command gc_command() {
  return {"gc", "Delete the files that no index needs; a node does this by itself", gc_flags(), collect};
}

}  // namespace millrace::cli
