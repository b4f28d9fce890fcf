#include "config/node_config.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>

#include "config/units.hpp"

namespace millrace::config {
namespace {

Result<std::string> parse_path(std::string_view text) {
  if (text.empty()) {
    return fail(ErrorKind::invalid_argument, "the path is empty");
  }
  return std::string(text);
}

Result<ListenAddress> parse_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin() + (colon + 1), text.end(), port);
  if (colon == std::string_view::npos || host.empty() || error != std::errc() || end != text.end()) {
    return fail(ErrorKind::invalid_argument, "'{}' is not HOST:PORT", text);
  }
  return ListenAddress{std::string(host), port};
}

Result<StorageLocation> parse_storage(std::string_view uri) {
  if (constexpr std::string_view scheme = "file://"; uri.starts_with(scheme)) {
    return StorageLocation{StorageLocation::Kind::folder, TRY(parse_path(uri.substr(scheme.size())))};
  }
  if (uri.starts_with("ram://")) {
    return StorageLocation{StorageLocation::Kind::memory, {}};
  }
  if (uri.starts_with("s3://")) {
    return StorageLocation{StorageLocation::Kind::bucket, std::string(uri)};
  }
  // The text is not repeated, as a URI may hold a password.
  return fail(ErrorKind::unsupported, "expected a file://, s3:// or ram:// URI");
}

Result<LogFormat> parse_log_format(std::string_view text) {
  if (text != "text" && text != "json") {
    return fail(ErrorKind::invalid_argument, "'{}' is neither text nor json", text);
  }
  return text == "json" ? LogFormat::json : LogFormat::text;
}

Result<> set(NodeConfig& config, std::string_view name, std::string_view value) {
  if (name == "data_dir") {
    config.data_dir = TRY(parse_path(value));
  } else if (name == "node_id") {
    config.node_id = TRY(parse_node_id(value));
  } else if (name == "listen") {
    config.listen = TRY(parse_address(value));
  } else if (name == "storage") {
    config.storage = TRY(parse_storage(value));
  } else if (name == "source_root") {
    config.source_roots.push_back(TRY(parse_path(value)));
  } else if (name == "log_format") {
    config.log_format = TRY(parse_log_format(value));
  } else if (name == "cache_memory") {
    config.cache_memory = TRY(parse_size(value));
  } else if (name == "max_concurrent_searches") {
    config.max_concurrent_searches = TRY(parse_count(value));
  } else if (name == "ingest_memory") {
    config.indexing.ingest_memory = TRY(parse_size(value));
  } else if (name == "publish_interval") {
    config.indexing.publish_interval = TRY(parse_duration(value));
  } else if (name == "split_documents") {
    config.indexing.split_documents = TRY(parse_count(value));
  } else if (name == "maturation_period") {
    config.indexing.maturation_period = TRY(parse_duration(value));
  } else if (name == "grace") {
    config.indexing.grace = TRY(parse_duration(value));
  } else {
    return fail(ErrorKind::invalid_argument, "there is no such setting");
  }
  return {};
}

Result<YAML::Node> parse_yaml(const std::string& yaml) {
  try {
    return YAML::Load(yaml);
  } catch (const YAML::Exception& error) {
    return fail(ErrorKind::invalid_argument, "line {}: {}", error.mark.line + 1, error.msg);
  }
}

}  // namespace

Result<std::string> parse_node_id(std::string_view text) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (text.empty() || text.size() > 64 || !std::ranges::all_of(text, is_allowed)) {
    return fail(ErrorKind::invalid_argument, "a node id must be 1 to 64 letters, digits, hyphens and underscores");
  }
  return std::string(text);
}

StorageLocation NodeConfig::storage_location() const {
  return storage.value_or(StorageLocation{StorageLocation::Kind::folder, data_dir + "/indexes"});
}

Result<> apply_setting(NodeConfig& config, std::string_view name, std::string_view value) {
  if (const Result<> applied = set(config, name, value); !applied) {
    return fail(applied.error().kind, "{}: {}", name, applied.error().message);
  }
  return {};
}

Result<> apply_yaml(NodeConfig& config, const std::string& yaml) {
  const YAML::Node root = TRY(parse_yaml(yaml));
  if (!root.IsMap() && !root.IsNull()) {
    return fail(ErrorKind::invalid_argument, "expected lines of the form 'name: value'");
  }
  std::set<std::string> seen;
  for (const auto& entry : root) {
    const std::string& name = entry.first.Scalar();
    if (!entry.second.IsScalar() || !seen.insert(name).second) {
      return fail(ErrorKind::invalid_argument, "{}: expected exactly one value", name);
    }
    TRY(apply_setting(config, name, entry.second.Scalar()));
  }
  return {};
}

}  // namespace millrace::config
