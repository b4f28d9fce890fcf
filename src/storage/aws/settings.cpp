#include "storage/aws/settings.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <unistd.h>

#include <algorithm>

#include "storage/file.hpp"

namespace millrace::storage::aws {
namespace {

using Profiles = std::map<std::string, Variables>;

std::pair<std::string, std::string> split_assignment(absl::string_view text) {
  return absl::StrSplit(text, absl::MaxSplits('=', 1));
}

std::string trimmed(absl::string_view text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

/// The config file heads a profile `[profile NAME]`, and the credentials file `[NAME]`. Lines that are indented under
/// a name with no value belong to one service, and are passed over.
void add_profiles(Profiles& profiles, absl::string_view text) {
  Variables* profile = nullptr;
  std::size_t nested_beyond = absl::string_view::npos;
  for (const absl::string_view raw : absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    const absl::string_view line = absl::StripAsciiWhitespace(raw);
    const std::size_t indent = raw.find_first_not_of(" \t");
    if (line.empty() || line.front() == '#' || line.front() == ';' || indent > nested_beyond) {
      continue;
    }
    nested_beyond = line.back() == '=' && line.find('=') + 1 == line.size() ? indent : absl::string_view::npos;
    if (line.front() == '[') {
      profile = &profiles[trimmed(absl::StripPrefix(trimmed(line.substr(1, line.find(']') - 1)), "profile "))];
    } else if (profile != nullptr) {
      const auto [name, value] = split_assignment(line);
      profile->values[absl::AsciiStrToLower(trimmed(name))] = trimmed(value);
    }
  }
}

Result<> load_profiles(Settings& settings, const std::string& variable, const std::string& usual_name) {
  std::string path = settings.environment.has(variable) ? settings.environment[variable] : "~/.aws/" + usual_name;
  if (path.starts_with("~/")) {
    path = settings.environment["HOME"] + path.substr(1);
  }
  // A home that cannot be entered, as in a container that runs under another user, holds no profiles.
  if (::access(path.c_str(), F_OK) == 0) {
    add_profiles(settings.profiles, TRY(read_trimmed(path)));
  }
  return {};
}

bool is_region_character(char letter) {
  return absl::ascii_isalnum(letter) || letter == '-' || letter == '_';
}

}  // namespace

std::string Variables::operator[](const std::string& name) const {
  const auto found = values.find(name);
  return found == values.end() ? std::string() : found->second;
}

Variables process_environment() {
  Variables environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    environment.values.insert(split_assignment(*entry));
  }
  return environment;
}

Result<Settings> Settings::load(Variables environment) {
  Settings settings{std::move(environment)};
  TRY(load_profiles(settings, "AWS_CONFIG_FILE", "config"));
  TRY(load_profiles(settings, "AWS_SHARED_CREDENTIALS_FILE", "credentials"));
  settings.profiles.try_emplace(settings.profile_name);
  if (settings.environment.has("AWS_PROFILE")) {
    settings.profile_name = settings.environment["AWS_PROFILE"];
  }
  if (!settings.profiles.contains(settings.profile_name)) {
    return fail(ErrorKind::io, "AWS_PROFILE: there is no profile '{}'", settings.profile_name);
  }
  const std::string fallback = settings.lookup("AWS_DEFAULT_REGION", "region");
  settings.region = settings.environment.has("AWS_REGION") ? settings.environment["AWS_REGION"] : fallback;
  if (settings.region.empty()) {
    settings.region = "us-east-1";
  }
  if (!std::ranges::all_of(settings.region, is_region_character)) {
    return fail(ErrorKind::io, "'{}' is not an AWS region", settings.region);
  }
  return settings;
}

std::string Settings::lookup(const std::string& variable, const std::string& line) const {
  return environment.has(variable) ? environment[variable] : profiles.at(profile_name)[line];
}

Result<std::optional<Url>> Settings::custom_endpoint(const std::string& service) const {
  const std::string specific = "AWS_ENDPOINT_URL_" + absl::AsciiStrToUpper(service);
  const std::string variable = environment.has(specific) ? specific : "AWS_ENDPOINT_URL";
  const std::string text = lookup(variable, "endpoint_url");
  if (text.empty()) {
    return std::nullopt;
  }
  Result<Url> url = parse_url(text);
  if (!url) {
    return fail(ErrorKind::io, "{}: {}", environment.has(variable) ? variable : "endpoint_url", url.error().message);
  }
  return std::move(*url);
}

Result<Url> Settings::endpoint(const std::string& service) const {
  const std::string host =
      fmt::format("{}.{}.amazonaws.com{}", service, region, region.starts_with("cn-") ? ".cn" : "");
  return TRY(custom_endpoint(service)).value_or(Url{.host = host});
}

Result<std::string> read_trimmed(const std::string& path) {
  return trimmed(TRY(read_file(path)));
}

}  // namespace millrace::storage::aws
