#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "api/json_writer.hpp"
#include "cli/client/session.hpp"
#include "cli/commands.hpp"
#include "cli/input/times.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/table.hpp"

namespace millrace::cli {
namespace {

using query::Json;

Result<Json> fetch_splits(Session& session, storage::aws::Parameters options) {
  return session.client.ask(native("GET", {"indexes", session.index(), "splits"}, std::move(options)));
}

Result<Exit> list(Session& session) {
  storage::aws::Parameters options = session.options({{"--offset", "offset"}, {"--limit", "limit"}});
  if (const auto states = session.arguments.find("--states")) {
    options["split_states"] =
        absl::StrReplaceAll(absl::AsciiStrToLower(*states), {{"staged", "Staged"},
                                                             {"published", "Published"},
                                                             {"marked", "MarkedForDeletion"},
                                                             {"marked-for-deletion", "MarkedForDeletion"},
                                                             {"markedfordeletion", "MarkedForDeletion"}});
  }
  for (const auto& [flag, option] :
       {std::pair("--create-date", "end_create_timestamp"), std::pair("--start-date", "start_timestamp"),
        std::pair("--end-date", "end_timestamp")}) {
    if (const std::optional<Time> time = TRY(read_time_option(session.arguments, flag))) {
      options[option] = std::to_string(time->time_since_epoch() / std::chrono::seconds(1));
    }
  }
  const Json splits = TRY(fetch_splits(session, std::move(options)));
  const auto size = [](const Json& split) { return spell_bytes(count_in(member(split, {"footer_offsets", "end"}))); };
  return print_list(session.output, member(splits, {"splits"}).children,
                    {text_column("SPLIT", "split_id"),
                     text_column("STATE", "split_state"),
                     count_column("DOCUMENTS", "num_docs"),
                     {{"SIZE", true}, size},
                     {{"FIRST"}, [](const Json& split) { return time_of(member(split, {"time_range", "start"})); }},
                     {{"LAST"}, [](const Json& split) { return time_of(member(split, {"time_range", "end"})); }}});
}

Result<Exit> describe(Session& session) {
  const std::string id = session.arguments.get("--split");
  const Json splits = TRY(fetch_splits(session, {}));
  for (const Json& split : member(splits, {"splits"}).children) {
    if (member(split, {"split_id"}).text == id) {
      return print_details(session.output, split);
    }
  }
  return fail(ErrorKind::not_found, "index [{}] has no split [{}]", session.index(), id);
}

Result<Exit> mark_for_deletion(Session& session) {
  const std::vector<std::string> ids = absl::StrSplit(session.arguments.get("--splits"), ',', absl::SkipEmpty());
  TRY(confirm(session, fmt::format("deletes the documents of {}", counted(ids.size(), "split"))));
  std::string body = api::json_object([&](api::JsonWriter& json) {
    json.key("split_ids").array([&] { std::ranges::for_each(ids, [&](const std::string& id) { json.value(id); }); });
  });
  return session.change(native("PUT", {"indexes", session.index(), "splits", "mark-for-deletion"}, {}, std::move(body)),
                        fmt::format("marked {} for deletion", counted(ids.size(), "split")));
}

}  // namespace

Command split_command() {
  const Parameters filters{
      index_parameter,
      {"--states", "A,B", "Of staged, published and marked [all]"},
      {"--create-date", "TIME", "Only those made before this date, or this long ago"},
      {"--start-date", "TIME", "Only those with documents from this time on"},
      {"--end-date", "TIME", "Only those with documents before this time"},
      {"--offset", "N", "How many to pass over [0]"},
      {"--limit", "N", "How many to list [all]"},
  };
  Command command{"split", "Look at an index's splits, with Quickwit's commands"};
  command.subcommands = {
      client_command("list", "List splits", filters, list),
      client_command("describe", "Show one split", {index_parameter, {"--split", "ID", "The split", true}}, describe),
      client_command("mark-for-deletion", "Drop splits and their documents",
                     {index_parameter, {"--splits", "A,B", "The splits' ids", true}, yes_parameter}, mark_for_deletion),
  };
  return command;
}

}  // namespace millrace::cli
