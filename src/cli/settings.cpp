#include "cli/settings.hpp"

#include <unistd.h>

#include <algorithm>

#include "storage/file.hpp"

namespace millrace::cli {
namespace {

Result<> apply_file(config::NodeConfig& config, const std::string& path) {
  const std::string yaml = TRY(storage::read_file(path));
  if (const Result<> applied = config::apply_yaml(config, yaml); !applied) {
    return fail(applied.error().kind, "{}: {}", path, applied.error().message);
  }
  return {};
}

Result<> apply_flag(config::NodeConfig& config, const Parameter& flag, const std::string& value) {
  std::string name = flag.name.substr(2);
  std::ranges::replace(name, '-', '_');
  return config::apply_setting(config, name, flag.value.empty() ? "true" : value);
}

}  // namespace

Parameters storage_parameters() {
  return {
      {"--config", "FILE", "A YAML file of settings"},
      {"--data-dir", "DIR", "The node's own folder [./millrace-data]"},
      {"--storage", "URI", "Where indexes are kept: file://, s3:// or ram:// [DIR/indexes]"},
  };
}

Result<config::NodeConfig> read_settings(const Arguments& arguments, const Parameters& flags) {
  config::NodeConfig config;
  if (const auto path = arguments.find("--config")) {
    TRY(apply_file(config, *path).transform_error(as_misuse));
  }
  TRY(config::apply_environment(config, environ).transform_error(as_misuse));
  for (const Parameter& flag : flags) {
    if (flag.name == "--config") {
      continue;
    }
    for (const std::string& value : arguments.all(flag.name)) {
      TRY(apply_flag(config, flag, value).transform_error(as_misuse));
    }
  }
  return config;
}

}  // namespace millrace::cli
