#include "api/json_writer.hpp"
#include "cli/client/scroll.hpp"
#include "cli/client/session.hpp"
#include "cli/client/uploader.hpp"
#include "cli/commands.hpp"
#include "cli/interruption.hpp"
#include "config/units.hpp"

namespace millrace::cli {
namespace {

using api::JsonWriter;
using query::Json;

constexpr Peer origin{"--from", "MILLRACE_FROM", "--from-", "MILLRACE_FROM_", ""};

/// Quickwit has Elasticsearch's API under a path of its own.
bool is_quickwit(Client& source) {
  Reply reply = source.start(std::make_shared<const Request>(native("GET", {"version"}))).get();
  return member(source.body_of(reply).and_then(parse_reply).value_or(Json()), {"build"}).is_object();
}

Result<Search> plan_search(const Arguments& arguments, Client& source) {
  const std::uint64_t size = TRY(about("--page-size", config::parse_count(arguments.get("--page-size", "5000"))));
  const bool quickwit = is_quickwit(source);
  // Quickwit never extends a scroll, and this is the longest that it allows.
  Search search{.indexes = arguments.get("SOURCE"), .body = {}, .keep_alive = quickwit ? "30m" : "10m"};
  if (quickwit) {
    search.root = {"api", "v1", "_elastic"};
  }
  search.body = api::json_object([&](JsonWriter& json) {
    json.member("size", size);
    json.member("track_total_hits", true);
    if (!quickwit) {
      json.key("sort").raw(R"(["_doc"])");
    }
    if (const auto text = arguments.find("--query")) {
      json.key("query").object([&] { json.key("query_string").object([&] { json.member("query", *text); }); });
    }
  });
  return search;
}

Result<> copy_mapping(Client& source, const Search& search, Client& target, const std::string& index) {
  Request request{"GET", search.root};
  request.path.insert(request.path.end(), {search.indexes, "_mapping"});
  const Json indexes = TRY(source.ask(std::move(request)));
  if (indexes.children.size() != 1) {
    return fail(ErrorKind::invalid_argument, "--mapping needs one index, and [{}] stands for {}", search.indexes,
                indexes.children.size());
  }
  const std::string body =
      api::json_object([&](JsonWriter& json) { json.member("mappings", member(indexes.children[0], {"mappings"})); });
  if (const Result<std::string> created = target.fetch({"PUT", {index}, {}, body}); !created) {
    return fail(ErrorKind::io, "cannot create [{}] with that mapping: {}", index, created.error().message);
  }
  return {};
}

/// The first page tells how many documents there are, so the report starts only then.
class Copy {
 public:
  Copy(Session& session, UploadSettings settings, std::string name)
      : session_(session), settings_(std::move(settings)), name_(std::move(name)) {}

  Result<> take(const Page& page) {
    if (!report_) {
      uploader_.emplace(session_.client, report_.emplace(Report::Unit::documents, page.total), settings_);
    }
    const bool keeps_ids = !session_.arguments.has("--new-ids");
    for (const FoundDocument& hit : page.hits) {
      TRY(uploader_->add({name_, ++count_}, hit.source, keeps_ids ? hit.id : ""));
    }
    report_->count_read(page.hits.size());
    return uploader_->tend();
  }

  Result<Exit> conclude(const Result<>& scrolled) {
    if (!report_) {
      return fail(scrolled.error());
    }
    const Result<> sent = uploader_->finish();
    if (sent) {
      await_index(session_.client, *report_, settings_.index, false);
    }
    Result<Exit> exit = report_->conclude(session_.output, settings_.index);
    TRY(scrolled);
    TRY(sent);
    return exit;
  }

 private:
  Session& session_;
  UploadSettings settings_;
  std::string name_;
  std::uint64_t count_ = 0;
  std::optional<Report> report_;
  std::optional<Uploader> uploader_;
};

Result<Exit> copy_index(Session& session) {
  const Arguments& arguments = session.arguments;
  const std::string name = arguments.get("SOURCE");
  const UploadSettings settings = TRY(UploadSettings::read(arguments, arguments.get("INDEX", name), true));
  Client source = TRY(Client::open(arguments, origin));
  TRY(session.client.fetch({}));  // Or a wrong URL would be tried again and again, like a node that has gone.
  const Search search = TRY(plan_search(arguments, source));
  if (arguments.has("--mapping")) {
    TRY(copy_mapping(source, search, session.client, settings.index));
  }
  defer_interruption();
  Copy copy(session, settings, name);
  return copy.conclude(for_each_page(source, search, [&](const Page& page) { return copy.take(page); }));
}

}  // namespace

Command import_command() {
  const Parameters what{
      {.name = "SOURCE", .value = "", .help = "The index to copy, or a pattern", .required = true},
      {"INDEX", "", "The index to copy into [the same name]"},
      {"--query", "QUERY", "Copy only what matches, in the other server's query language"},
      {"--mapping", "", "Create the index with the source's mapping"},
      {"--new-ids", "", "Do not keep the documents' ids, which may repeat across a pattern's indexes"},
      {"--page-size", "N", "How many documents to fetch at once [5000]"},
  };
  return client_command("import", "Copy an index from Elasticsearch, OpenSearch or Quickwit",
                        what + peer_parameters(origin) + UploadSettings::parameters(), copy_index,
                        "Example:\n  millrace import --from https://elastic.example.com:9200 logs-2026.03 logs");
}

}  // namespace millrace::cli
