#include "cli/client/session.hpp"

#include <unistd.h>

#include <csignal>
#include <iostream>

#include "cli/terminal_text.hpp"
#include "storage/file.hpp"

namespace millrace::cli {

storage::aws::Parameters Session::options(const storage::aws::Parameters& names) const {
  storage::aws::Parameters given;
  for (const auto& [flag, option] : names) {
    if (const auto value = arguments.find(flag)) {
      given[option] = *value;
    }
  }
  return given;
}

Result<Exit> Session::change(Request request, std::string_view done) {
  TRY(client.fetch(std::move(request)));
  tell(done);
  return Exit::success;
}

Command client_command(std::string name, std::string summary, const Parameters& parameters,
                       std::function<Result<Exit>(Session&)> action, std::string notes) {
  auto run = [action = std::move(action)](const Arguments& arguments, const Program& /*program*/) -> Result<Exit> {
    std::signal(SIGPIPE, SIG_IGN);
    Session session{arguments, TRY(Client::open(arguments, own_node)), TRY(Output::open(arguments))};
    Result<Exit> outcome =
        action(session).and_then([&](Exit exit) { return session.output.flush().transform([exit] { return exit; }); });
    return session.output.reader_has_left() ? Exit::success : outcome;
  };
  Parameters shared = Parameters{Output::parameter()} + peer_parameters(own_node) + patience_parameters();
  for (Parameter& parameter : shared) {
    parameter.group = "Options of every client command";
  }
  return {std::move(name), std::move(summary), parameters + shared, std::move(run), {}, std::move(notes)};
}

Request native(std::string method, const std::vector<std::string>& path, storage::aws::Parameters query,
               std::string body) {
  Request request{std::move(method), {"api", "v1"}, std::move(query), std::move(body)};
  request.path.insert(request.path.end(), path.begin(), path.end());
  return request;
}

Result<Request> with_config(Request request, const std::string& path) {
  request.body = TRY(storage::read_file(path == "-" ? "/dev/stdin" : path));
  request.media_type = query::parse_json(request.body, path) ? "application/json" : "application/yaml";
  return request;
}

Result<> confirm(const Session& session, std::string_view consequence) {
  if (session.arguments.has(yes_parameter.name)) {
    return {};
  }
  if (isatty(STDIN_FILENO) == 0) {
    return fail(ErrorKind::invalid_argument, "this {}; give --yes to do it", consequence);
  }
  fmt::print(stderr, "This {}. Go on? [y/N] ", printable(consequence));
  std::string answer;
  std::getline(std::cin, answer);
  return answer == "y" || answer == "Y" || answer == "yes" ? Result<>() : fail(ErrorKind::io, "nothing was changed");
}

}  // namespace millrace::cli
