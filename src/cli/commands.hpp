#pragma once

#include "cli/command.hpp"

namespace millrace::cli {

/// Each is defined in the file of its name.
Command run_command();
Command credential_command();
Command gc_command();
Command verify_command();
Command repair_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      run_command(),
      credential_command(),
      gc_command(),
      verify_command(),
      repair_command(),
  };
}

}  // namespace millrace::cli
