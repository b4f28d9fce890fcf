#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "config/node_config.hpp"

namespace millrace::cli {

struct Command {
  enum class Kind : std::uint8_t { print, run, gc };

  Kind kind = Kind::print;
  std::string text = {};  ///< The help or the version, to be printed.
  config::NodeConfig config = {};
};

/// Takes the arguments of `main`, and reads the config file if they name one. Flags override it.
Result<Command> parse_command_line(std::span<const char* const> arguments, std::string_view version);

}  // namespace millrace::cli
