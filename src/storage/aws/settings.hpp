#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "storage/aws/url.hpp"

namespace millrace::storage::aws {

/// Named texts, such as environment variables or the lines of a profile. An empty one counts as absent.
struct Variables {
  std::map<std::string, std::string> values;

  [[nodiscard]] std::string operator[](const std::string& name) const;
  [[nodiscard]] bool has(const std::string& name) const { return !(*this)[name].empty(); }
};

Variables process_environment();

/// What AWS's tools take from the environment and from the files in `~/.aws`.
struct Settings {
  Variables environment;
  std::map<std::string, Variables> profiles{};
  std::string profile_name = "default";
  std::string region{};

  static Result<Settings> load(Variables environment);

  /// The value of the variable, or else that of the line in the chosen profile.
  [[nodiscard]] std::string lookup(const std::string& variable, const std::string& line) const;

  /// The address that stands in for AWS's own, if one is set. A service is named as in `s3`.
  [[nodiscard]] Result<std::optional<Url>> custom_endpoint(const std::string& service) const;

  [[nodiscard]] Result<Url> endpoint(const std::string& service) const;
};

/// The whole of a small file, less the white space around it.
Result<std::string> read_trimmed(const std::string& path);

}  // namespace millrace::storage::aws
