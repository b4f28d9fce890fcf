#pragma once

// The flags and variables that say where a server is, and who asks it.

#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "storage/aws/url.hpp"

namespace millrace::cli {

/// How the parameters that lead to one server are named.
struct Peer {
  [[nodiscard]] std::string flag(std::string_view name) const { return fmt::format("{}{}", flag_prefix, name); }
  [[nodiscard]] std::string variable(std::string_view name) const { return fmt::format("{}{}", variable_prefix, name); }

  std::string_view url_flag;
  std::string_view url_variable;
  std::string_view flag_prefix;
  std::string_view variable_prefix;
  std::string_view default_url;  ///< Empty if it must be given.
};

inline constexpr Peer own_node{"--endpoint", "MILLRACE_ENDPOINT", "--", "MILLRACE_", "http://127.0.0.1:7280"};

/// The URL, the credentials and the certificates. No flag takes a secret itself, since `ps` would show it.
Parameters peer_parameters(const Peer& peer);

/// The value of the Authorization header, or nothing.
Result<std::string> read_authorization(const Arguments& arguments, const Peer& peer);

Result<storage::aws::Url> read_url(const Arguments& arguments, const Peer& peer);

}  // namespace millrace::cli
