#include "cli/commands.hpp"
#include "cli/settings.hpp"
#include "cli/stored_indexes.hpp"
#include "repair/verify.hpp"

namespace millrace::cli {
namespace {

Result<> verify_index(storage::Storage& storage, const std::string& index) {
  const repair::Findings findings = TRY(repair::verify(storage, index));
  const std::vector<std::string> faults = findings.faults();
  for (const std::string& fault : faults) {
    tell_of(index, fault);
  }
  if (findings.metadata.exists()) {
    tell_of(index, fmt::format("{} documents in {} splits and {} segments are sound", findings.sound_documents,
                               findings.sound_splits, findings.sound_segments));
  }
  if (!faults.empty()) {
    return fail(ErrorKind::damaged,
                "restore the damaged files, or give them up with `millrace repair {} --drop-damaged`", index);
  }
  return {};
}

Result<Exit> verify(const Arguments& arguments, const Program& program) {
  const auto indexes = TRY(StoredIndexes::open(TRY(read_settings(arguments, storage_parameters())), program));
  return indexes->for_each(arguments.all("INDEX"),
                           [&](const std::string& index) { return verify_index(indexes->storage(), index); });
}

}  // namespace

Command verify_command() {
  const Parameters own{{.name = "INDEX", .value = {}, .help = "The indexes to check [all]", .repeats = true}};
  return {"verify", "Read every stored byte of indexes, and name the files that are damaged",
          own + storage_parameters(), verify};
}

}  // namespace millrace::cli
