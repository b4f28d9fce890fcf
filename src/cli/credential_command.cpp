#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <iostream>

#include "access/credentials_file.hpp"
#include "access/secret.hpp"
#include "cli/commands.hpp"
#include "cli/settings.hpp"

namespace millrace::cli {
namespace {

using access::Credentials;

constexpr std::size_t least_password_bytes = 8;

Parameters file_flags() {
  return {
      {"--config", "FILE", "The node's YAML file of settings"},
      {"--data-dir", "DIR", "The node's own folder [./millrace-data]"},
      {"--credentials", "FILE", "The file of credentials [DIR/credentials.yaml]"},
  };
}

Result<std::string> file_of(const Arguments& arguments) {
  return TRY(read_settings(arguments, file_flags())).credentials_file();
}

std::vector<std::string> listed(const Arguments& arguments, std::string_view flag) {
  return absl::StrSplit(absl::StrJoin(arguments.all(flag), ","), ',');
}

/// It is no argument, since other users can see those.
Result<std::string> read_password() {
  std::string password;
  if (::isatty(STDIN_FILENO) == 0) {
    std::getline(std::cin, password);
  } else if (const char* typed = ::getpass("Password: ")) {
    password = typed;
  }
  password.erase(password.find_last_not_of('\r') + 1);
  if (password.size() < least_password_bytes) {
    return fail(ErrorKind::invalid_argument, "a password must be at least {} bytes long", least_password_bytes);
  }
  return password;
}

Result<Exit> create(const Arguments& arguments, const Program& /*program*/) {
  const std::string path = TRY(file_of(arguments));
  const std::string name = arguments.get("NAME");
  access::Credential credential{listed(arguments, "--scope"), {"*"}, ""};
  if (arguments.has("--index")) {
    credential.indexes = listed(arguments, "--index");
  }
  TRY(access::caller_of(name, credential));
  const std::string token = arguments.has("--password") ? "" : access::make_token();
  credential.hash = token.empty() ? access::hash_password(TRY(read_password())) : access::hash_token(token);
  TRY(access::change_credentials(path, [&](Credentials& credentials) -> Result<> {
    if (!credentials.emplace(name, credential).second) {
      return fail(ErrorKind::conflict, "there is a credential [{}] already; delete it first", name);
    }
    return {};
  }));
  fmt::print(stderr, "Added {} to {}.{}\n", name, path, token.empty() ? "" : " Its token cannot be shown again.");
  if (!token.empty()) {
    fmt::print("{}\n", token);
  }
  return Exit::success;
}

Result<Exit> list(const Arguments& arguments, const Program& /*program*/) {
  const std::string path = TRY(file_of(arguments));
  const std::optional<Credentials> credentials = TRY(access::read_credentials(path));
  if (!credentials) {
    fmt::print(stderr, "There is no file {}, so the node is open.\n", path);
  }
  for (const auto& [name, credential] : credentials.value_or(Credentials())) {
    const bool is_token = access::kind_of_hash(credential.hash) == access::SecretKind::token;
    fmt::print("{}\t{}\t{}\t{}\n", name, is_token ? "token" : "password", absl::StrJoin(credential.scopes, ","),
               absl::StrJoin(credential.indexes, ","));
  }
  return Exit::success;
}

Result<Exit> remove(const Arguments& arguments, const Program& /*program*/) {
  const std::string name = arguments.get("NAME");
  TRY(access::change_credentials(TRY(file_of(arguments)), [&](Credentials& credentials) -> Result<> {
    return credentials.erase(name) > 0 ? Result<>() : fail(ErrorKind::not_found, "there is no credential [{}]", name);
  }));
  return Exit::success;
}

}  // namespace

Command credential_command() {
  const Parameters name{{.name = "NAME", .value = "TEXT", .help = "Of the credential", .required = true}};
  const Parameters rights{
      {.name = "--scope",
       .value = "SCOPE",
       .help = "read, write or admin; may be repeated",
       .required = true,
       .repeats = true},
      {.name = "--index",
       .value = "PATTERN",
       .help = "The indexes and aliases that it reaches; may be repeated [*]",
       .repeats = true},
      {"--password", "", "Read a password from standard input, and make no token"},
  };
  return {.name = "credential",
          .summary = "Manage who may use a node",
          .subcommands = {{"create", "Add a credential, and print its token", name + rights + file_flags(), create},
                          {"list", "List the credentials", file_flags(), list},
                          {"delete", "Revoke a credential", name + file_flags(), remove}},
          .notes = "These change a file on the node's machine, and a running node follows it within a second."};
}

}  // namespace millrace::cli
