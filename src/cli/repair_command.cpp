#include <filesystem>

#include "cli/commands.hpp"
#include "cli/settings.hpp"
#include "cli/stored_indexes.hpp"
#include "repair/repair.hpp"

namespace millrace::cli {
namespace {

Result<Exit> repair_indexes(const Arguments& arguments, const Program& program) {
  const auto indexes = TRY(StoredIndexes::open(TRY(read_settings(arguments, storage_parameters())), program));
  std::error_code ignored;
  const std::string scratch_folder = std::filesystem::temp_directory_path(ignored);
  return indexes->for_each(arguments.all("INDEX"), [&](const std::string& index) -> Result<> {
    TRY(repair::repair({.storage = indexes->storage(),
                        .index = index,
                        .clock = indexes->clock,
                        .randomness = indexes->randomness,
                        .scratch_folder = scratch_folder,
                        .may_drop_damaged = arguments.has("--drop-damaged"),
                        .report = [&](const std::string& news) { tell_of(index, news); }}));
    tell_of(index, "it is sound");
    return {};
  });
}

}  // namespace

Command repair_command() {
  const Parameters own{
      {.name = "INDEX", .value = {}, .help = "The indexes to repair [all]", .repeats = true},
      {"--drop-damaged", "", "Give up the documents of splits and segments that are damaged or missing"},
  };
  return {"repair", "Rebuild a lost or damaged index.json from the index's other files", own + storage_parameters(),
          repair_indexes};
}

}  // namespace millrace::cli
