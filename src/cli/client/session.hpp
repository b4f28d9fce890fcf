#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "cli/client/client.hpp"
#include "cli/command.hpp"
#include "cli/output/output.hpp"

namespace millrace::cli {

/// What a command that talks to a node works with.
struct Session {
  const Arguments& arguments;
  Client client;
  Output output;

  /// The value of `index_parameter`.
  [[nodiscard]] std::string index() const { return arguments.get("--index"); }

  /// Of these pairs of a flag and a URL's parameter, those whose flags were given.
  [[nodiscard]] storage::aws::Parameters options(const storage::aws::Parameters& names) const;

  /// Makes a request whose reply does not matter, and says that it is `done`.
  Result<Exit> change(Request request, std::string_view done);
};

inline const Parameter index_parameter{"--index", "ID", "The index", true};

inline std::string flag_text(bool flag) {
  return flag ? "true" : "false";
}

/// Adds the parameters that all such commands have.
Command client_command(std::string name, std::string summary, const Parameters& parameters,
                       std::function<Result<Exit>(Session&)> action, std::string notes = {});

/// A request to Quickwit's API, under `/api/v1`.
Request native(std::string method, const std::vector<std::string>& path, storage::aws::Parameters query = {},
               std::string body = {});

/// Gives the request the contents of a JSON or YAML file, or of standard input for `-`.
Result<Request> with_config(Request request, const std::string& path);

inline const Parameter yes_parameter{"--yes", "", "Do not ask before destroying data"};

/// Asks on the terminal, unless `--yes` was given. With no terminal, that switch is needed.
Result<> confirm(const Session& session, std::string_view consequence);

}  // namespace millrace::cli
