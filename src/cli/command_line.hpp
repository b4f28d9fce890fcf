#pragma once

#include <span>
#include <vector>

#include "cli/command.hpp"

namespace millrace::cli {

/// Carries out the command that the arguments of `main` name, and reports a failure on standard error.
Exit run_command_line(std::span<const char* const> arguments, const std::vector<Command>& commands,
                      const Program& program);

}  // namespace millrace::cli
