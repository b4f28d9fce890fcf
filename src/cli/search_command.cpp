#include <absl/strings/str_join.h>

#include <algorithm>

#include "api/json_writer.hpp"
#include "cli/client/scroll.hpp"
#include "cli/client/session.hpp"
#include "cli/commands.hpp"
#include "cli/input/times.hpp"
#include "cli/interruption.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/hit_printer.hpp"
#include "config/units.hpp"
#include "metastore/index_settings.hpp"

namespace millrace::cli {
namespace {

using api::JsonWriter;
using query::Json;

constexpr std::uint64_t largest_page = 10'000;

struct Question {
  std::string indexes;
  std::string text;
  std::optional<Time> since{};
  std::optional<Time> until{};
  std::vector<std::string> time_fields{};  ///< A document's time is in the first that it has.
};

/// Those that the indexes name, then the usual ones. Sorting first by a field that no document has would be slow.
Result<std::vector<std::string>> find_time_fields(Session& session, const std::string& indexes) {
  if (const auto given = session.arguments.find("--time-field")) {
    return std::vector{*given};
  }
  std::vector<std::string> fields;
  const auto add = [&](const std::string& field) {
    if (!field.empty() && !std::ranges::contains(fields, field)) {
      fields.push_back(field);
    }
  };
  const Json listed = TRY(session.client.ask(native("GET", {"indexes"}, {{"index_id_patterns", indexes}})));
  for (const Json& index : listed.children) {
    add(member(index, {"index_config", "doc_mapping", "timestamp_field"}).text);
  }
  std::ranges::for_each(metastore::IndexSettings().time_fields(), add);
  const Json found =
      TRY(session.client.ask({"GET", {indexes, "_field_caps"}, {{"fields", absl::StrJoin(fields, ",")}}}));
  std::erase_if(fields, [&](const std::string& field) { return !member(found, {"fields", field}).is_object(); });
  return fields;
}

void write_clause(JsonWriter& json, std::string_view name, const std::function<void()>& fill) {
  json.object([&] { json.key(name).object(fill); });
}

void write_period(JsonWriter& json, const Question& question, std::size_t field) {
  write_clause(json, "bool", [&] {
    write_clause(json.key("filter"), "range", [&] {
      json.key(question.time_fields[field]).object([&] {
        json.member("format", "strict_date_optional_time_nanos");
        question.since ? json.member("gte", spell_time(*question.since)) : void();
        question.until ? json.member("lt", spell_time(*question.until)) : void();
      });
    });
    json.key("must_not").array([&] {
      for (const std::string& earlier : std::span(question.time_fields).first(field)) {
        write_clause(json, "exists", [&] { json.member("field", earlier); });
      }
    });
  });
}

void write_query(JsonWriter& json, const Question& question) {
  write_clause(json.key("query"), "bool", [&] {
    write_clause(json.key("filter"), "query_string", [&] {
      json.member("query", question.text);
      json.member("dialect", "quickwit");
    });
    if (question.since || question.until) {
      json.member("minimum_should_match", 1);
      json.key("should").array([&] {
        for (std::size_t field = 0; field < question.time_fields.size(); ++field) {
          write_period(json, question, field);
        }
      });
    }
  });
}

void write_sort(JsonWriter& json, const Arguments& arguments, const Question& question) {
  const std::string_view order = arguments.has("--reverse") ? "asc" : "desc";
  std::vector<std::string> keys = arguments.has("--sort") ? arguments.all("--sort") : question.time_fields;
  keys.emplace_back("_doc");
  json.key("sort").array([&] {
    for (const std::string& key : keys) {
      json.object([&] { json.member(key, order); });
    }
  });
}

Result<Exit> count(Session& session, const Question& question) {
  const std::string body = api::json_object([&](JsonWriter& json) { write_query(json, question); });
  const Json reply = TRY(session.client.ask({"POST", {question.indexes, "_count"}, {}, body}));
  TRY(session.output.json_line(member(reply, {"count"}).text));
  return Exit::success;
}

Result<Exit> list(Session& session, const Question& question, std::uint64_t limit) {
  const std::vector<std::string> fields = HitPrinter::fields_of(session.arguments);
  Search search{.indexes = question.indexes, .body = {}, .most_hits = limit};
  search.body = api::json_object([&](JsonWriter& json) {
    write_query(json, question);
    write_sort(json, session.arguments, question);
    json.member("size", std::min(limit, largest_page));
    json.key("_source").values(fields);
  });
  if (limit > largest_page) {
    search.keep_alive = "10m";
    defer_interruption();
  }
  HitPrinter printer(session.output, question.indexes, fields, question.time_fields);
  std::uint64_t total = 0;
  TRY(for_each_page(session.client, search, [&](const Page& page) -> Result<> {
    total = page.total;
    for (const FoundDocument& hit : page.hits) {
      TRY(printer.add(hit.index, hit.source));
    }
    return printer.flush();
  }));
  if (total > limit && (session.output.wants_table() || !session.arguments.has("--limit"))) {
    tell(fmt::format("{} of {} matches; see --limit and --all", spell_count(limit), spell_count(total)));
  } else if (total == 0 && session.output.wants_table()) {
    tell("no matches");
  }
  return Exit::success;
}

Result<Exit> search(Session& session) {
  const Arguments& arguments = session.arguments;
  if (int{arguments.has("--count")} + int{arguments.has("--all")} + int{arguments.has("--limit")} > 1) {
    return fail(ErrorKind::invalid_argument, "give only one of --count, --all and --limit");
  }
  const std::uint64_t limit = TRY(about("--limit", config::parse_count(arguments.get("--limit", "20"))));
  const std::string text = absl::StrJoin(arguments.all("QUERY"), " ");
  Question question{arguments.get("INDEX"), text.empty() ? "*" : text, TRY(read_time_option(arguments, "--since")),
                    TRY(read_time_option(arguments, "--until"))};
  const bool has_period = question.since || question.until;
  if (has_period || !arguments.has("--count")) {
    question.time_fields = TRY(find_time_fields(session, question.indexes));
  }
  if (has_period && question.time_fields.empty()) {
    tell("note: no document has @timestamp or timestamp; --time-field names another field");
    question.time_fields = metastore::IndexSettings().time_fields();
  }
  return arguments.has("--count") ? count(session, question)
                                  : list(session, question, arguments.has("--all") ? UINT64_MAX : limit);
}

}  // namespace

Command search_command() {
  const Parameters parameters{
      {.name = "INDEX", .value = "", .help = "Names or patterns, with commas between them", .required = true},
      {.name = "QUERY", .value = "", .help = "All of its parts must match [*]", .repeats = true},
      {"--since", "TIME", "From this long ago, as 15m, or from this date"},
      {"--until", "TIME", "Up to that time, which is left out"},
      {"--time-field", "NAME", "The field for those two, and to sort by [the index's own]"},
      HitPrinter::fields_parameter(),
      {"--limit", "N", "How many matches to print [20]"},
      {"--all", "", "Print every match, however many"},
      {"--count", "", "Print only how many there are"},
      {.name = "--sort", .value = "FIELD", .help = "Largest first [the time]", .repeats = true},
      {"--reverse", "", "Oldest or smallest first"},
  };
  return client_command("search", "Print the documents that match a query, newest first", parameters, search,
                        "Examples:\n"
                        "  millrace search logs 'level:error \"disk full\"' --since 15m\n"
                        "  millrace search 'logs-*' 'status:>=500' --fields path,status --all > errors.jsonl");
}

}  // namespace millrace::cli
