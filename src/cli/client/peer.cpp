#include "cli/client/peer.hpp"

#include <absl/strings/escaping.h>

#include <cstdlib>

#include "storage/file.hpp"

namespace millrace::cli {
namespace {

/// From the file that a flag names, or else from the environment. Empty if there is none.
Result<std::string> read_secret(const Arguments& arguments, const std::string& file_flag, const std::string& name) {
  if (const auto path = arguments.find(file_flag)) {
    std::string secret = TRY(storage::read_file(*path));
    secret.erase(secret.find_last_not_of("\r\n") + 1);
    if (secret.empty()) {
      return fail(ErrorKind::invalid_argument, "{} is empty", *path);
    }
    return secret;
  }
  const char* secret = std::getenv(name.c_str());
  return secret != nullptr ? secret : "";
}

}  // namespace

Parameters peer_parameters(const Peer& peer) {
  const auto secret = [&](std::string_view name, std::string_view what, std::string_view usual) {
    return Parameter{peer.flag(name), "FILE", fmt::format("Holds {}; or set {}", what, peer.variable(usual))};
  };
  return {
      {.name = std::string(peer.url_flag),
       .value = "URL",
       .help = peer.default_url.empty() ? "The server to read from" : fmt::format("The node [{}]", peer.default_url),
       .required = peer.default_url.empty(),
       .variable = std::string(peer.url_variable)},
      secret("token-file", "a bearer token", "TOKEN"),
      secret("api-key-file", "an API key", "API_KEY"),
      {.name = peer.flag("user"), .value = "NAME", .help = "For basic auth", .variable = peer.variable("USER")},
      secret("password-file", "the user's password", "PASSWORD"),
      {.name = peer.flag("ca-file"),
       .value = "FILE",
       .help = "The certificates to trust for https [the system's]",
       .variable = peer.variable("CA_FILE")},
  };
}

Result<std::string> read_authorization(const Arguments& arguments, const Peer& peer) {
  const std::string token = TRY(read_secret(arguments, peer.flag("token-file"), peer.variable("TOKEN")));
  const std::string key = TRY(read_secret(arguments, peer.flag("api-key-file"), peer.variable("API_KEY")));
  const std::string password = TRY(read_secret(arguments, peer.flag("password-file"), peer.variable("PASSWORD")));
  const std::string user = arguments.get(peer.flag("user"));
  if (int{!token.empty()} + int{!key.empty()} + int{!user.empty()} > 1) {
    return fail(ErrorKind::invalid_argument, "give only one of a token, an API key and a user; see also {}",
                peer.variable("*"));
  }
  if (!user.empty() && password.empty()) {
    return fail(ErrorKind::invalid_argument, "a user needs a password, in {} or the file of {}",
                peer.variable("PASSWORD"), peer.flag("password-file"));
  }
  if (!user.empty()) {
    return "Basic " + absl::Base64Escape(user + ':' + password);
  }
  return !token.empty() ? "Bearer " + token : !key.empty() ? "ApiKey " + key : "";
}

Result<storage::aws::Url> read_url(const Arguments& arguments, const Peer& peer) {
  const std::string text = arguments.get(peer.url_flag, std::string(peer.default_url));
  if (text.contains('@')) {
    return fail(ErrorKind::invalid_argument, "{} cannot hold credentials; give {} and {}", peer.url_flag,
                peer.flag("user"), peer.variable("PASSWORD"));
  }
  return about(peer.url_flag, storage::aws::parse_url(!text.contains("://") ? "http://" + text : text));
}

}  // namespace millrace::cli
