#include "config/node_config.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "base/whole_number.hpp"
#include "config/nearest_name.hpp"
#include "config/read_yaml.hpp"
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
  const auto port = whole_number<std::uint16_t>(text.substr(colon + 1));
  if (colon == std::string_view::npos || host.empty() || !port) {
    return fail(ErrorKind::invalid_argument, "'{}' is not HOST:PORT", text);
  }
  return ListenAddress{std::string(host), *port};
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

Result<bool> parse_switch(std::string_view text) {
  if (text != "true" && text != "false") {
    return fail(ErrorKind::invalid_argument, "'{}' is neither true nor false", text);
  }
  return text == "true";
}

Result<std::string> parse_host_pattern(std::string_view text) {
  if (text.empty() || text.find_first_of(":/ ") != std::string_view::npos) {
    return fail(ErrorKind::invalid_argument, "'{}' is not a host name without a scheme or a port", text);
  }
  return absl::AsciiStrToLower(std::string(text));
}

Result<Duration> parse_timeout(std::string_view text) {
  const Duration timeout = TRY(parse_duration(text));
  if (timeout == Duration::zero()) {
    return fail(ErrorKind::invalid_argument, "it must be more than zero");
  }
  return timeout;
}

Result<std::uint64_t> parse_size_or_zero(std::string_view text) {
  return text == "0" ? 0 : parse_size(text);
}

Result<std::string> parse_id(std::string_view text, std::string_view of_what) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (text.empty() || text.size() > 64 || !std::ranges::all_of(text, is_allowed)) {
    return fail(ErrorKind::invalid_argument, "a {} id must be 1 to 64 letters, digits, hyphens and underscores",
                of_what);
  }
  return std::string(text);
}

Result<> parse_roles(std::string_view text, ClusterConfig& cluster) {
  std::set<std::string> roles = absl::StrSplit(std::string(text), ',');
  cluster.indexes = roles.erase("indexer") > 0;
  cluster.searches = roles.erase("searcher") > 0;
  return roles.empty() ? Result<>()
                       : fail(ErrorKind::invalid_argument, "'{}' is neither indexer nor searcher", *roles.begin());
}

struct Setting {
  std::string_view name;
  std::function<Result<>(std::string_view value)> apply;
  bool is_list = false;  ///< If so, each value is added to those before it.
};

template <class Field, class Parse>
Setting single(std::string_view name, Field& field, Parse parse) {
  return {name, [&field, parse](std::string_view text) {
            return parse(text).transform([&](const auto& value) { field = value; });
          }};
}

Setting list(std::string_view name, std::vector<std::string>& field, Result<std::string> (*parse)(std::string_view)) {
  const auto add = [&field](std::string value) { field.push_back(std::move(value)); };
  return {name, [add, parse](std::string_view text) { return parse(text).transform(add); }, true};
}

std::vector<Setting> settings_of(NodeConfig& config) {
  return {
      single("data_dir", config.data_dir, parse_path),
      single("node_id", config.node_id, parse_node_id),
      single("listen", config.listen, parse_address),
      single("storage", config.storage, parse_storage),
      list("source_root", config.source_roots, parse_path),
      single("log_format", config.log_format, parse_log_format),
      single("memory", config.memory, parse_size),
      single("cache_memory", config.cache_memory, parse_size),
      single("cache_disk", config.cache_disk, parse_size_or_zero),
      single("max_concurrent_searches", config.max_concurrent_searches, parse_count),
      single("ingest_memory", config.ingest_memory, parse_size),
      single("publish_interval", config.indexing.publish_interval, parse_duration),
      single("split_documents", config.indexing.split_documents, parse_count),
      single("maturation_period", config.indexing.maturation_period, parse_duration),
      single("grace", config.indexing.grace, parse_duration),
      single("credentials", config.http.credentials, parse_path),
      single("insecure", config.http.insecure, parse_switch),
      list("allowed_host", config.http.allowed_hosts, parse_host_pattern),
      single("tls_certificate", config.http.tls_certificate, parse_path),
      single("tls_key", config.http.tls_key, parse_path),
      single("max_connections", config.http.max_connections, parse_count),
      single("client_timeout", config.http.client_timeout, parse_timeout),
      single("cluster_listen", config.cluster.listen, parse_address),
      single("cluster_advertise", config.cluster.advertise, parse_address),
      single("cluster_id", config.cluster.id, [](std::string_view text) { return parse_id(text, "cluster"); }),
      single("cluster_certificates", config.cluster.certificates, parse_path),
      {"roles", [&config](std::string_view text) { return parse_roles(text, config.cluster); }},
      single("spread_documents", config.cluster.spread_documents, parse_count),
      single("drain_delay", config.cluster.drain_delay, parse_duration),
      single("lease", config.indexing.lease, parse_timeout),
  };
}

std::optional<std::string_view> nearest_setting(std::string_view name) {
  NodeConfig any;
  std::vector<std::string_view> names;
  std::ranges::transform(settings_of(any), std::back_inserter(names), &Setting::name);
  return nearest_name(absl::AsciiStrToLower(std::string(name)), names);
}

Result<Setting> find_setting(NodeConfig& config, std::string_view name) {
  const std::vector<Setting> settings = settings_of(config);
  if (const auto found = std::ranges::find(settings, name, &Setting::name); found != settings.end()) {
    return *found;
  }
  const std::optional<std::string_view> nearest = nearest_setting(name);
  return fail(ErrorKind::invalid_argument, "{}: there is no such setting{}", name,
              nearest ? fmt::format("; did you mean {}?", *nearest) : "");
}

/// `label` is what a failure calls the setting.
Result<> apply_value(const Setting& setting, std::string_view label, std::string_view value) {
  if (const Result<> applied = setting.apply(value); !applied) {
    return fail(applied.error().kind, "{}: {}", label, applied.error().message);
  }
  return {};
}

Result<> apply_variable(NodeConfig& config, const std::string& variable, const std::string& value) {
  constexpr std::string_view prefix = "MILLRACE_";
  const auto nearest = variable.starts_with(prefix) ? nearest_setting(variable.substr(prefix.size())) : std::nullopt;
  if (!nearest || value.empty()) {
    return {};
  }
  if (const std::string right = absl::AsciiStrToUpper(fmt::format("{}{}", prefix, *nearest)); variable != right) {
    return fail(ErrorKind::invalid_argument, "{}: there is no such setting; did you mean {}?", variable, right);
  }
  const Setting setting = TRY(find_setting(config, *nearest));
  if (!setting.is_list) {
    return apply_value(setting, variable, value);
  }
  for (const absl::string_view item : absl::StrSplit(value, ',')) {
    TRY(apply_value(setting, variable, std::string(item)));
  }
  return {};
}

Result<> apply_mapping(NodeConfig& config, const YAML::Node& root) {
  if (!root.IsMap() && !root.IsNull()) {
    return fail(ErrorKind::invalid_argument, "expected lines of the form 'name: value'");
  }
  std::set<std::string> seen;
  for (const auto& entry : root) {
    const std::string& name = entry.first.Scalar();
    const Setting setting = TRY(find_setting(config, name));
    const bool is_list = setting.is_list && entry.second.IsSequence();
    if (!(entry.second.IsScalar() || is_list) || !seen.insert(name).second) {
      return fail(ErrorKind::invalid_argument, "{}: expected exactly one value", name);
    }
    for (std::size_t place = 0; place < (is_list ? entry.second.size() : 1); ++place) {
      TRY(apply_value(setting, name, is_list ? entry.second[place].Scalar() : entry.second.Scalar()));
    }
  }
  return {};
}

}  // namespace

Result<std::string> parse_node_id(std::string_view text) {
  return parse_id(text, "node");
}

StorageLocation NodeConfig::storage_location() const {
  return storage.value_or(StorageLocation{StorageLocation::Kind::folder, data_dir + "/indexes"});
}

std::string NodeConfig::credentials_file() const {
  return http.credentials.value_or(data_dir + "/credentials.yaml");
}

Result<> apply_setting(NodeConfig& config, std::string_view name, std::string_view value) {
  return apply_value(TRY(find_setting(config, name)), name, value);
}

Result<> apply_yaml(NodeConfig& config, const std::string& yaml) {
  return read_yaml(yaml, [&](const YAML::Node& root) { return apply_mapping(config, root); });
}

Result<> apply_environment(NodeConfig& config, const char* const* variables) {
  for (; *variables != nullptr; ++variables) {
    const std::pair<std::string, std::string> variable = absl::StrSplit(*variables, absl::MaxSplits('=', 1));
    TRY(apply_variable(config, variable.first, variable.second));
  }
  return {};
}

}  // namespace millrace::config
