#pragma once

#include "cli/client/session.hpp"

namespace millrace::cli {

/// What `millrace ingest` does with these arguments, for `millrace index ingest`.
Result<Exit> ingest_files(Session& session, const Arguments& arguments);

}  // namespace millrace::cli
