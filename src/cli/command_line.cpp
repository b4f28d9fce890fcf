#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/terminal_text.hpp"

namespace millrace::cli {
namespace {

void declare(CLI::App& app, const Parameter& parameter) {
  const bool is_switch = parameter.name.starts_with('-') && parameter.value.empty();
  CLI::Option& option = is_switch ? *app.add_flag(parameter.name)->disable_flag_override()
                                  : *app.add_option(parameter.name)->type_name(parameter.value);
  option.description(parameter.help)->required(parameter.required)->envname(parameter.variable)->group(parameter.group);
  if (parameter.repeats) {
    option.multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->allow_extra_args(option.get_positional());
  }
}

void declare(CLI::App& parent, const std::vector<Command>& commands) {
  parent.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App& app = *parent.add_subcommand(command.name, command.summary);
    app.footer(command.notes);
    for (const Parameter& parameter : command.parameters) {
      declare(app, parameter);
    }
    declare(app, command.subcommands);
  }
}

Result<Exit> carry_out(const CLI::App& parent, const std::vector<Command>& commands, const Program& program) {
  if (parent.get_subcommands().empty()) {
    fmt::print(stderr, "{}", parent.help(parent.get_parent() == nullptr ? "" : "millrace"));
    return Exit::misuse;
  }
  const CLI::App& app = *parent.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, app.get_name(), &Command::name);
  if (!command.action) {
    return carry_out(app, command.subcommands, program);
  }
  Arguments arguments;
  for (const Parameter& parameter : command.parameters) {
    for (const std::string& value : app.get_option(parameter.name)->results()) {
      arguments.add(parameter.name, value);
    }
  }
  return command.action(arguments, program);
}

/// The words that name the command, as far as they were understood.
std::string command_path(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : app.get_name() + " " + command_path(*chosen.front());
}

Result<Exit> parse_and_run(std::span<const char* const> arguments, const std::vector<Command>& commands,
                           const Program& program) {
  CLI::App app("A search engine for logs", "millrace");
  app.set_version_flag("--version", fmt::format("millrace {}", program.version));
  declare(app, commands);
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::success;
  } catch (const CLI::ParseError& error) {
    return fail(ErrorKind::invalid_argument, "{} (see {} --help)", error.what(), command_path(app));
  }
  return carry_out(app, commands, program);
}

}  // namespace

Exit run_command_line(std::span<const char* const> arguments, const std::vector<Command>& commands,
                      const Program& program) {
  const Result<Exit> outcome = parse_and_run(arguments, commands, program);
  if (outcome) {
    return *outcome;
  }
  fmt::print(stderr, "millrace: {}\n", printable(outcome.error().message));
  return outcome.error().kind == ErrorKind::invalid_argument ? Exit::misuse : Exit::failure;
}

}  // namespace millrace::cli
