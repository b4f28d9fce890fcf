#include "cli/client/session.hpp"
#include "cli/commands.hpp"
#include "cli/output/table.hpp"

namespace millrace::cli {
namespace {

using query::Json;

const Parameter source_parameter{"--source", "ID", "The source", true};
const Parameter config_parameter{"--source-config", "FILE", "Quickwit's source config, as YAML or JSON", true};

/// A request to the source that the arguments name, or to something of it.
Request request_for(const Session& session, std::string method, const std::string& part = {}) {
  Request request =
      native(std::move(method), {"indexes", session.index(), "sources", session.arguments.get("--source")});
  if (!part.empty()) {
    request.path.push_back(part);
  }
  return request;
}

std::string named(const Session& session) {
  return fmt::format("source {} of index {}", session.arguments.get("--source"), session.index());
}

Result<Exit> create(Session& session) {
  const Request request = native("POST", {"indexes", session.index(), "sources"});
  const Json source = TRY(session.client.ask(TRY(with_config(request, session.arguments.get("--source-config")))));
  tell(fmt::format("created source {} of index {}", member(source, {"source_id"}).text, session.index()));
  return Exit::success;
}

Result<Exit> update(Session& session) {
  Request request = TRY(with_config(request_for(session, "PUT"), session.arguments.get("--source-config")));
  request.query["create"] = flag_text(session.arguments.has("--create"));
  return session.change(std::move(request), "updated " + named(session));
}

template <bool enables>
Result<Exit> toggle(Session& session) {
  Request request = request_for(session, "PUT", "toggle");
  request.body = fmt::format(R"({{"enable":{}}})", enables);
  return session.change(std::move(request), (enables ? "enabled " : "disabled ") + named(session));
}

Result<Exit> remove(Session& session) {
  TRY(confirm(session, fmt::format("deletes {}, and forgets how far it has read", named(session))));
  return session.change(request_for(session, "DELETE"), "deleted " + named(session));
}

Result<Exit> reset(Session& session) {
  TRY(confirm(session, fmt::format("makes {} read everything again", named(session))));
  return session.change(request_for(session, "PUT", "reset-checkpoint"), "reset " + named(session));
}

Result<Exit> describe(Session& session) {
  Json source = TRY(session.client.ask(request_for(session, "GET")));
  const Json index = TRY(session.client.ask(native("GET", {"indexes", session.index()})));
  source.children.push_back(member(index, {"checkpoint", session.arguments.get("--source")}));
  source.children.back().key = "checkpoint";
  return print_details(session.output, source);
}

Result<Exit> list(Session& session) {
  const Json index = TRY(session.client.ask(native("GET", {"indexes", session.index()})));
  return print_list(
      session.output, member(index, {"sources"}).children,
      {text_column("SOURCE", "source_id"), text_column("TYPE", "source_type"), text_column("ENABLED", "enabled")});
}

}  // namespace

Command source_command() {
  const Parameters one{index_parameter, source_parameter};
  const Parameters destructive = one + Parameters{yes_parameter};
  Command command{"source", "Manage the sources that an index reads, with Quickwit's commands"};
  command.subcommands = {
      client_command("list", "List an index's sources", {index_parameter}, list),
      client_command("describe", "Show a source's config and checkpoint", one, describe),
      client_command("create", "Add a source from its config", {index_parameter, config_parameter}, create),
      client_command("update", "Replace a source's config",
                     one + Parameters{config_parameter, {"--create", "", "Create it if need be"}}, update),
      client_command("enable", "Let a source read", one, toggle<true>),
      client_command("disable", "Stop a source; it keeps its checkpoint", one, toggle<false>),
      client_command("reset-checkpoint", "Make a source read from its beginning", destructive, reset),
      client_command("delete", "Delete a source; its documents stay", destructive, remove),
  };
  return command;
}

}  // namespace millrace::cli
