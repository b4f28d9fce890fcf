#include "cli/command_line.hpp"

#include <fcntl.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <sstream>

#include "storage/file.hpp"

namespace millrace::cli {
namespace {

/// A flag is the name of a setting, with hyphens for its underscores.
struct Flag {
  const char* name;
  const char* value;
  const char* help;
  bool for_gc = false;
  bool may_repeat = false;
};

constexpr std::array flags{
    Flag{"--data-dir", "DIR", "The node's own folder [./millrace-data]", true},
    Flag{"--storage", "URI", "Where indexes are kept: file://, s3:// or ram:// [DIR/indexes]", true},
    Flag{"--grace", "TIME", "How long replaced splits are kept for running searches [10m]", true},
    Flag{"--listen", "HOST:PORT", "The HTTP address [127.0.0.1:7280]"},
    Flag{"--node-id", "ID", "Unique among the nodes of one storage [random, and kept in DIR]"},
    Flag{"--source-root", "DIR", "A folder whose files sources may read; may be repeated [none]", false, true},
    Flag{"--log-format", "FORMAT", "text or json [text]"},
};

void add_options(CLI::App& command, bool is_gc) {
  command.add_option("--config", "A YAML file of settings")->type_name("FILE");
  for (const Flag& flag : flags) {
    if (flag.for_gc || !is_gc) {
      command.add_option(flag.name, flag.help)
          ->type_name(flag.value)
          ->multi_option_policy(flag.may_repeat ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::Throw);
    }
  }
}

Result<> apply_file(config::NodeConfig& config, const std::string& path) {
  const std::string yaml = TRY(TRY(storage::File::open(path, O_RDONLY)).read_all());
  if (const Result<> applied = config::apply_yaml(config, yaml); !applied) {
    return fail(applied.error().kind, "{}: {}", path, applied.error().message);
  }
  return {};
}

Result<config::NodeConfig> read_config(const CLI::App& command) {
  config::NodeConfig config;
  for (const CLI::Option* option : command.get_options()) {
    std::string name = option->get_single_name();
    std::ranges::replace(name, '-', '_');
    for (const std::string& value : option->results()) {
      TRY(name == "config" ? apply_file(config, value) : config::apply_setting(config, name, value));
    }
  }
  return config;
}

}  // namespace

Result<Command> parse_command_line(std::span<const char* const> arguments, std::string_view version) {
  CLI::App app("A search engine for logs", "millrace");
  app.set_version_flag("--version", fmt::format("millrace {}", version));
  app.require_subcommand(1);
  CLI::App& run = *app.add_subcommand("run", "Start a node");
  CLI::App& gc = *app.add_subcommand("gc", "Delete the files that no index needs; a node does this by itself");
  add_options(run, false);
  add_options(gc, true);
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return Command{Command::Kind::print, text.str()};
  } catch (const CLI::ParseError& error) {
    return fail(ErrorKind::invalid_argument, "{} (see millrace --help)", error.what());
  }
  return Command{run ? Command::Kind::run : Command::Kind::gc, {}, TRY(read_config(run ? run : gc))};
}

}  // namespace millrace::cli
