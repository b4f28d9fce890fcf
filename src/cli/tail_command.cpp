#include <absl/strings/str_join.h>

#include "cli/client/session.hpp"
#include "cli/commands.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/hit_printer.hpp"
#include "config/units.hpp"
#include "metastore/index_settings.hpp"

namespace millrace::cli {
namespace {

/// Prints the server-sent events of a tail. While a request is under way, only the client's thread uses it.
class Follower {
 public:
  Follower(HitPrinter& printer, std::uint64_t limit) : printer_(printer), left_(limit) {}

  [[nodiscard]] std::stop_token done() const { return done_.get_token(); }
  [[nodiscard]] const Result<>& outcome() const { return outcome_; }
  [[nodiscard]] bool has_missed() const { return has_missed_; }

  /// Gives whether anything came since the last time, and forgets an event that was cut short.
  bool end_stream() {
    unread_.clear();
    return std::exchange(has_heard_, false);
  }

  void take_piece(std::string_view piece) {
    if (!std::exchange(has_heard_, true)) {
      has_missed_ = has_missed_ || has_begun_;
      tell(std::exchange(has_begun_, true) ? "following again; what came meanwhile is not shown"
                                           : "following new matches; Ctrl-C stops");
    }
    unread_.append(piece);
    std::size_t start = 0;
    for (std::size_t end = 0; is_wanted() && (end = unread_.find('\n', start)) != std::string::npos; start = end + 1) {
      outcome_ = take_line(std::string_view(unread_).substr(start, end - start));
    }
    unread_.erase(0, start);
    outcome_ = outcome_.and_then([&] { return printer_.flush(); });
    if (!is_wanted()) {
      done_.request_stop();
    }
  }

 private:
  [[nodiscard]] bool is_wanted() const { return outcome_ && left_ > 0; }

  Result<> take_line(std::string_view line) {
    if (constexpr std::string_view mark = "event: "; line.starts_with(mark)) {
      event_ = line.substr(mark.size());
    }
    constexpr std::string_view mark = "data: ";
    if (!line.starts_with(mark)) {
      return {};
    }
    const std::string_view data = line.substr(mark.size());
    if (event_ == "hit") {
      return take_hit(data);
    }
    const query::Json event = TRY(parse_reply(data));
    if (event_ == "missed") {
      has_missed_ = true;
      TRY(printer_.flush());
      tell(fmt::format("missed {}, which came faster than they were read",
                       counted(count_in(member(event, {"count"})), "document")));
    }
    return event_ == "error" ? fail({ErrorKind::io, reason_in(event)}) : Result<>();
  }

  /// The source comes last, and is handed on as it is spelled.
  Result<> take_hit(std::string_view data) {
    constexpr std::string_view key = R"(,"_source":)";
    const std::size_t at = data.find(key);
    if (at == std::string_view::npos) {
      return fail(ErrorKind::io, "the node sent a hit with no _source");
    }
    const query::Json head = TRY(parse_reply(std::string(data.substr(0, at)) + '}'));
    const std::string_view source = data.substr(at + key.size());
    --left_;
    return printer_.add(member(head, {"_index"}).text, source.substr(0, source.size() - 1));
  }

  HitPrinter& printer_;
  std::uint64_t left_;
  std::stop_source done_;
  Result<> outcome_;
  std::string unread_;
  std::string event_;
  bool has_begun_ = false;
  bool has_heard_ = false;
  bool has_missed_ = false;
};

Result<Exit> tail(Session& session) {
  const Arguments& arguments = session.arguments;
  const std::uint64_t limit =
      arguments.has("--limit") ? TRY(about("--limit", config::parse_count(arguments.get("--limit")))) : UINT64_MAX;
  HitPrinter printer(session.output, arguments.get("INDEX"), HitPrinter::fields_of(arguments),
                     metastore::IndexSettings().time_fields());
  Follower follower(printer, limit);
  const auto request = std::make_shared<Request>(
      native("GET", {arguments.get("INDEX"), "tail"}, {{"query", absl::StrJoin(arguments.all("QUERY"), " ")}}));
  request->take_piece = [&](std::string_view piece) { follower.take_piece(piece); };
  request->stop = follower.done();

  std::optional<Backoff> backoff;
  for (std::optional<Duration> wait = Duration();;) {
    Reply reply = session.client.start(request, *wait).get();
    if (follower.done().stop_requested()) {
      TRY(follower.outcome());
      return follower.has_missed() ? Exit::partial : Exit::success;
    }
    const Result<std::string> ended = session.client.body_of(reply);
    const Error cause = ended ? Error{ErrorKind::unavailable, "the node ended the tail"} : ended.error();
    if (follower.end_stream()) {
      tell(fmt::format("trying again: {}", cause.message));
      backoff.emplace(session.client.retry_limit());
    }
    const bool may_pass = cause.kind == ErrorKind::unavailable || cause.kind == ErrorKind::unknown_outcome;
    wait = backoff && may_pass ? backoff->after(reply) : std::nullopt;
    if (!wait) {
      return fail(cause);
    }
  }
}

}  // namespace

Command tail_command() {
  const Parameters parameters{
      {.name = "INDEX", .value = "", .help = "Names or patterns, with commas between them", .required = true},
      {.name = "QUERY", .value = "", .help = "All of its parts must match [*]", .repeats = true},
      HitPrinter::fields_parameter(),
      {"--limit", "N", "End after this many matches"},
  };
  return client_command("tail", "Print new matches of a query as they arrive", parameters, tail,
                        "Example:\n  millrace tail logs level:error");
}

}  // namespace millrace::cli
