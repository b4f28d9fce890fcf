#include <absl/strings/str_split.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <thread>

#include "cli/client/session.hpp"
#include "cli/commands.hpp"
#include "cli/output/table.hpp"

namespace millrace::cli {
namespace {

using query::Json;
using Path = std::vector<std::string>;

/// Each level of the paths has a row of its own, under which come its actors and then its further levels.
Result<Exit> print_tree(Output& output, const std::vector<Json>& actors) {
  if (!output.wants_table()) {
    return print_list(output, actors, {});
  }
  std::map<Path, std::vector<std::pair<std::string, const Json*>>> branches;
  for (const Json& actor : actors) {
    Path path = absl::StrSplit(member(actor, {"path"}).text, '/');
    std::string name = std::move(path.back());
    path.pop_back();
    branches[path].emplace_back(std::move(name), &actor);
  }
  Table table({{"ACTOR"}, {"STATE"}, {"RESTARTS", true}, {"BACKLOG", true}, {"LAST ERROR"}});
  for (Path shown; const auto& [path, leaves] : branches) {
    const auto indented = [](std::size_t depth, const std::string& name) { return std::string(2 * depth, ' ') + name; };
    for (std::size_t depth = std::ranges::mismatch(path, shown).in1 - path.begin(); depth < path.size(); ++depth) {
      table.add({indented(depth, path[depth])});
    }
    shown = path;
    for (const auto& [name, actor] : leaves) {
      std::vector<std::string> cells{indented(path.size(), name)};
      for (const std::string_view key : {"state", "restarts", "backlog", "last_error"}) {
        cells.push_back(member(*actor, {key}).text);
      }
      table.add(std::move(cells));
    }
  }
  TRY(table.print(output));
  return Exit::success;
}

Result<Exit> print_events(Output& output, const std::vector<Json>& events) {
  return print_list(output, events,
                    {text_column("TIME", "time"), text_column("EVENT", "event"), text_column("ACTOR", "actor"),
                     text_column("REASON", "reason")});
}

Result<Exit> show_actors(Session& session) {
  constexpr std::string_view clear_screen = "\x1b[H\x1b[2J";
  const bool watches = session.arguments.has("--watch");
  for (;; std::this_thread::sleep_for(std::chrono::seconds(1))) {
    const Json board = TRY(session.client.ask(native("GET", {"actors"})));
    if (watches && session.output.wants_table()) {
      TRY(session.output.line(isatty(STDOUT_FILENO) != 0 ? clear_screen : ""));
    }
    TRY(session.arguments.has("--events") ? print_events(session.output, member(board, {"events"}).children)
                                          : print_tree(session.output, member(board, {"actors"}).children));
    TRY(session.output.flush());
    if (!watches) {
      return Exit::success;
    }
  }
}

}  // namespace

Command actors_command() {
  const Parameters parameters{
      {"--events", "", "Print the recent failures and restarts instead"},
      {"--watch", "", "Print it again every second"},
  };
  return client_command("actors", "Show a node's supervision tree", parameters, show_actors);
}

}  // namespace millrace::cli
