#include <utility>

#include "api/json_writer.hpp"
#include "cli/client/session.hpp"
#include "cli/commands.hpp"
#include "cli/ingest_command.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/table.hpp"

namespace millrace::cli {
namespace {

using query::Json;

const Parameter config_parameter{"--index-config", "FILE", "Quickwit's index config, as YAML or JSON", true};

Result<Exit> create(Session& session) {
  const bool overwrites = session.arguments.has("--overwrite");
  const Request request = TRY(with_config(native("POST", {"indexes"}, {{"overwrite", flag_text(overwrites)}}),
                                          session.arguments.get("--index-config")));
  TRY(overwrites ? confirm(session, "deletes any index of the same name, with its documents") : Result<>());
  const Json index = TRY(session.client.ask(request));
  tell(fmt::format("created index {}", member(index, {"index_config", "index_id"}).text));
  return Exit::success;
}

Result<Exit> update(Session& session) {
  const Request request =
      native("PUT", {"indexes", session.index()}, {{"create", flag_text(session.arguments.has("--create"))}});
  return session.change(TRY(with_config(request, session.arguments.get("--index-config"))),
                        "updated index " + session.index());
}

Result<Exit> clear(Session& session) {
  TRY(confirm(session, "deletes every document of index " + session.index()));
  return session.change(native("PUT", {"indexes", session.index(), "clear"}), "cleared index " + session.index());
}

Result<Exit> remove(Session& session) {
  if (!session.arguments.has("--dry-run")) {
    TRY(confirm(session, fmt::format("deletes index {} with its documents", session.index())));
    return session.change(native("DELETE", {"indexes", session.index()}), "deleted index " + session.index());
  }
  const Json files = TRY(session.client.ask(native("DELETE", {"indexes", session.index()}, {{"dry_run", "true"}})));
  return print_list(session.output, files.children,
                    {text_column("FILE", "file_name"), count_column("DOCUMENTS", "num_docs"),
                     count_column("BYTES", "file_size_bytes")});
}

Result<Exit> describe(Session& session) {
  return print_details(session.output,
                       TRY(session.client.ask(native("GET", {"indexes", session.index(), "describe"}))));
}

/// The totals take in what is searchable and not yet published.
Result<Exit> list(Session& session) {
  const Json rows =
      TRY(session.client.ask({"GET", {"_cat", "indices"}, {{"format", "json"}, {"bytes", "b"}, {"s", "index"}}}));
  std::vector<Json> indexes;
  for (const Json& row : rows.children) {
    const auto number = [&](std::string key, std::string_view theirs) {
      return Json{Json::Kind::number, std::move(key), std::to_string(count_in(member(row, {theirs})))};
    };
    indexes.push_back({.kind = Json::Kind::object,
                       .children = {{Json::Kind::string, "index_id", member(row, {"index"}).text},
                                    member(row, {"health"}),
                                    number("num_docs", "docs.count"),
                                    number("size_bytes", "store.size")}});
  }
  const Column size{{"SIZE", true}, [](const Json& one) { return spell_bytes(count_in(member(one, {"size_bytes"}))); }};
  return print_list(
      session.output, indexes,
      {text_column("INDEX", "index_id"), text_column("HEALTH", "health"), count_column("DOCUMENTS", "num_docs"), size});
}

Result<Exit> ingest(Session& session) {
  Arguments arguments;
  for (const auto& [theirs, ours] :
       {std::pair("--index", "INDEX"), std::pair("--input-path", "FILE"),
        std::pair("--batch-size-limit", "--batch-size"), std::pair("--force", "--publish")}) {
    if (const auto value = session.arguments.find(theirs)) {
      arguments.add(ours, *value);
    }
  }
  arguments.add("--keep-times", "true");
  arguments.add("--format", "json");
  return ingest_files(session, arguments);
}

Result<Exit> search(Session& session) {
  const storage::aws::Parameters options = session.options({{"--query", "query"},
                                                            {"--aggregation", "aggs"},
                                                            {"--max-hits", "max_hits"},
                                                            {"--start-offset", "start_offset"},
                                                            {"--search-fields", "search_field"},
                                                            {"--snippet-fields", "snippet_fields"},
                                                            {"--start-timestamp", "start_timestamp"},
                                                            {"--end-timestamp", "end_timestamp"}});
  Request request = native("GET", {session.index(), "search"}, options);
  if (session.arguments.has("--sort-by-score")) {
    request.query["sort_by"] = "_score";
  }
  const std::string reply = TRY(session.client.fetch(std::move(request)));
  const std::string text = session.output.wants_table() ? api::indented(reply) : reply;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    TRY(session.output.json_line(std::string_view(text).substr(start, end - start)));
  }
  return Exit::success;
}

Parameters search_parameters() {
  return {
      index_parameter,
      {"--query", "QUERY", "In Quickwit's query language", true},
      {"--aggregation", "JSON", "Aggregations, as in a request's aggs"},
      {"--max-hits", "N", "How many hits to give [20]"},
      {"--start-offset", "N", "How many to pass over first [0]"},
      {"--search-fields", "A,B", "The fields of words that name none [all]"},
      {"--snippet-fields", "A,B", "The fields to give snippets of"},
      {"--start-timestamp", "SECONDS", "From this time"},
      {"--end-timestamp", "SECONDS", "Up to this time, which is left out"},
      {"--sort-by-score", "", "Best first, not last to arrive"},
  };
}

}  // namespace

Command index_command() {
  Command command{"index", "Manage indexes, with Quickwit's commands"};
  command.subcommands = {
      client_command("list", "List the indexes", {}, list),
      client_command("describe", "Show the totals of an index's published splits", {index_parameter}, describe),
      client_command("create", "Create an index from its config",
                     {config_parameter, {"--overwrite", "", "Replace an index of the same name"}, yes_parameter},
                     create),
      client_command("update", "Replace an index's config",
                     {index_parameter, config_parameter, {"--create", "", "Create it if need be"}}, update),
      client_command("clear", "Delete all documents of an index", {index_parameter, yes_parameter}, clear),
      client_command("delete", "Delete an index",
                     {index_parameter, {"--dry-run", "", "Only list the files that would go"}, yes_parameter}, remove),
      client_command("ingest", "Load JSON as it is; `millrace ingest` does more",
                     {index_parameter,
                      {"--input-path", "FILE", "The file to read [standard input]"},
                      {"--batch-size-limit", "SIZE", "How much one request carries [4MiB]"},
                      {"--wait", "", "Wait until the documents are searchable, as it always does"},
                      {"--force", "", "Wait until they are in published splits"}},
                     ingest),
      client_command("search", "Print the whole reply of Quickwit's search API", search_parameters(), search),
  };
  return command;
}

}  // namespace millrace::cli
