#pragma once

#include "cli/command.hpp"

namespace millrace::cli {

/// Each is defined in the file of its name.
Command run_command();
Command ingest_command();
Command search_command();
Command tail_command();
Command import_command();
Command index_command();
Command source_command();
Command split_command();
Command actors_command();
Command credential_command();
Command certs_command();
Command gc_command();
Command verify_command();
Command repair_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      run_command(),   ingest_command(), search_command(), tail_command(),   import_command(),
      index_command(), source_command(), split_command(),  actors_command(), credential_command(),
      certs_command(), gc_command(),     verify_command(), repair_command(),
  };
}

}  // namespace millrace::cli
