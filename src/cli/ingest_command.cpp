#include "cli/ingest_command.hpp"

#include <unistd.h>

#include <algorithm>

#include "cli/client/uploader.hpp"
#include "cli/commands.hpp"
#include "cli/input/files.hpp"
#include "cli/interruption.hpp"
#include "splitindex/document/batch_builder.hpp"

namespace millrace::cli {
namespace {

struct Load {
  std::vector<std::string> paths;
  FileSettings settings;
  Report& report;

  /// A file that cannot be read to its end does not stop the others. Gives whether all could.
  bool read_into(const Destination& destination, const std::function<bool()>& destination_has_failed) const {
    bool all_read = true;
    for (const std::string& path : paths) {
      const Result<> read = read_file(path, settings, report, destination);
      all_read = all_read && read;
      if (destination_has_failed()) {
        break;
      }
      if (!read) {
        report.note(read.error().message);
      }
      if (is_interrupted()) {
        return all_read && &path == &paths.back();
      }
    }
    return all_read;
  }
};

/// Whether a mapped field may need its times as they are written, since RFC 3339 is not all that it takes.
bool has_own_time_format(const query::Json& field) {
  const std::string& name = member(field, {"name"}).text;
  const std::vector<query::Json>& formats = member(field, {"input_formats"}).children;
  const auto is_iso = [](const query::Json& format) {
    return format.text == "rfc3339" || format.text == "iso8601" || format.text.contains("optional_time");
  };
  const auto is_usual = [&](const query::Json& format) { return is_iso(format) || format.text == "unix_timestamp"; };
  return (name == "@timestamp" || name == "timestamp") && !formats.empty() &&
         (std::ranges::none_of(formats, is_iso) || !std::ranges::all_of(formats, is_usual));
}

/// This is also the first sign of a wrong URL or credential. One that may only write is told no.
Result<bool> declares_time_format(Client& client, const std::string& index) {
  const auto request = std::make_shared<const Request>(native("GET", {"indexes"}, {{"index_id_patterns", index}}));
  Reply reply = client.start(request).get();
  const int status = reply ? reply->status : 0;
  const Result<std::string> body = client.body_of(reply);
  if (status == 0 || status == 401) {
    return fail(as_failure(body.error()));
  }
  const query::Json indexes = body.and_then(parse_reply).value_or(query::Json());
  return std::ranges::any_of(indexes.children, [](const query::Json& one) {
    return std::ranges::any_of(member(one, {"index_config", "doc_mapping", "field_mappings"}).children,
                               has_own_time_format);
  });
}

/// Rejects what a node would for an index with no mapping.
Result<Exit> print_documents(const Load& load, Output& output) {
  constexpr std::size_t checked_bytes = 4 << 20;
  splitindex::BatchBuilder checker;
  std::size_t bytes = 0;
  std::string padded;
  Result<> written;
  const auto print = [&](Place place, std::string_view json) -> Result<> {
    bytes += json.size();
    if (bytes > checked_bytes) {
      checker = {};
      bytes = 0;
    }
    padded.assign(json).append(splitindex::json_padding, ' ');
    if (const Result<> valid = checker.add({padded.data(), json.size()}); !valid) {
      load.report.reject(place, valid.error().message);
      return {};
    }
    return written = output.json_line(json);
  };
  const bool all_read = load.read_into({print, [&] { return written = output.flush(); }}, [&] { return !written; });
  TRY(written);
  return all_read ? load.report.exit() : Exit::failure;
}

Result<Exit> upload_documents(const Load& load, Session& session, const UploadSettings& settings, bool publish) {
  Uploader uploader(session.client, load.report, settings);
  const Destination destination{[&](Place place, std::string_view json) { return uploader.add(place, json); },
                                [&] { return uploader.tend(); }};
  const bool all_read = load.read_into(destination, [&] { return uploader.has_failed(); });
  const Result<> sent = uploader.finish();
  if (sent) {
    await_index(session.client, load.report, settings.index, publish);
  }
  const Result<Exit> exit = load.report.conclude(session.output, settings.index);
  TRY(sent);
  return all_read ? exit : Exit::failure;
}

}  // namespace

Result<Exit> ingest_files(Session& session, const Arguments& arguments) {
  const UploadSettings upload = TRY(UploadSettings::read(arguments, arguments.get("INDEX"), arguments.has("--ids")));
  std::vector<std::string> paths = arguments.all("FILE");
  if (paths.empty() && isatty(STDIN_FILENO) != 0) {
    return fail(ErrorKind::invalid_argument, "name the files to read, or pipe them in");
  }
  if (paths.empty()) {
    paths.emplace_back(standard_input);
  }
  FileSettings settings = TRY(FileSettings::read(arguments));
  Report report(Report::Unit::bytes, TRY(measure_files(paths)));
  Load load{std::move(paths), std::move(settings), report};
  if (arguments.has("--dry-run")) {
    return print_documents(load, session.output);
  }
  TimeSettings& times = load.settings.times;
  if (TRY(declares_time_format(session.client, upload.index)) && !times.field && !times.zone && !times.order) {
    times.leaves_alone = true;
  }
  defer_interruption();
  return upload_documents(load, session, upload, arguments.has("--publish"));
}

Command ingest_command() {
  const Parameters what{
      {.name = "INDEX", .value = "", .help = "It is created if need be", .required = true},
      {.name = "FILE", .value = "", .help = "Plain, gzip or zstd; - or none for standard input", .repeats = true},
  };
  const Parameters how{
      {"--ids", "", "Give each document an id, so that a batch whose reply is lost can be sent again; slower"},
      {"--publish", "", "Wait until the documents are in published splits, not only searchable"},
      {"--dry-run", "", "Print the documents, and send nothing"},
  };
  return client_command(
      "ingest", "Load JSON, CSV or plain log files into an index",
      what + FileSettings::parameters() + UploadSettings::parameters() + how,
      [](Session& session) { return ingest_files(session, session.arguments); },
      "Examples:\n"
      "  millrace ingest logs app.jsonl.gz export.csv\n"
      "  journalctl -f -o short-iso | millrace ingest system\n\n"
      "Rejected lines go to standard error as FILE:LINE: REASON, and the exit code is then 3.");
}

}  // namespace millrace::cli
