#include "cli/open_storage.hpp"

#include "storage/folder_storage.hpp"
#include "storage/memory_storage.hpp"
#include "storage/s3/s3_storage.hpp"

namespace millrace::cli {

Result<OpenStorage> open_storage(const config::StorageLocation& location, Executor& io, const Clock& clock,
                                 Randomness& randomness) {
  using Kind = config::StorageLocation::Kind;
  OpenStorage opened;
  switch (location.kind) {
    case Kind::folder:
      opened.storage = storage::make_folder_storage(location.path, io, clock);
      break;
    case Kind::memory:
      opened.storage = storage::make_memory_storage(io);
      break;
    case Kind::bucket:
      opened.session = TRY(storage::aws::Session::create(storage::aws::process_environment(), clock, randomness));
      opened.storage = TRY(storage::open_s3_storage(*opened.session, location.path, clock, randomness));
      break;
  }
  return opened;
}

}  // namespace millrace::cli
