#include "api/watch/tail_route.hpp"

#include <optional>
#include <utility>

#include "api/search_order.hpp"
#include "api/watch/query_text.hpp"
#include "http/stream.hpp"
#include "search/targets.hpp"

namespace millrace::api {
namespace {

constexpr std::size_t most_unsent_bytes = 1 << 20;

/// JSON has no line break, so no document can end its event early.
template <class Fill>
std::string event(std::string_view name, Fill fill) {
  return fmt::format("event: {}\ndata: {}\n\n", name, json_object(fill));
}

class EventReader final : public tail::Reader {
 public:
  explicit EventReader(Call& call)
      : call_(call.shared_from_this()), on_abandoned_(call.request.abandoned, Stop{gone_}) {}

  /// Stops when the client has gone, or the server is stopping.
  [[nodiscard]] std::stop_token gone() const { return gone_.get_token(); }

  void begin() override {
    call_->set_header("Cache-Control", "no-store");
    call_->set_header("X-Accel-Buffering", "no");  // Or nginx would hold events back.
    stream_ = call_->reply_stream("text/event-stream");
    on_closed_.emplace(stream_->closed(), Stop{gone_});
    keep_alive();
  }

  [[nodiscard]] bool has_room() const override { return stream_->unsent() < most_unsent_bytes; }

  void take(std::string_view index, std::span<const search::FoundHit> hits) override {
    std::string events;
    for (const search::FoundHit& found : hits) {
      events += event("hit", [&](JsonWriter& json) {
        json.member("_index", index);
        json.member("_id", found.document.id);
        json.key("_source").raw(found.document.source);
      });
    }
    stream_->write(events);
  }

  void miss(std::uint64_t count) override {
    stream_->write(event("missed", [&](JsonWriter& json) { json.member("count", count); }));
  }

  void keep_alive() override { stream_->write(": listening\n\n"); }

  void end(const Error& cause) override {
    if (!stream_) {
      call_->refuse(cause);
      return;
    }
    stream_->write(event("error", [&](JsonWriter& json) { json.member("message", cause.message); }));
    stream_->finish();
  }

 private:
  struct Stop {
    std::stop_source source;

    void operator()() { source.request_stop(); }
  };

  std::shared_ptr<Call> call_;
  std::shared_ptr<http::Stream> stream_;
  std::stop_source gone_;
  std::stop_callback<Stop> on_abandoned_;
  std::optional<std::stop_callback<Stop>> on_closed_;
};

tail::Subject subject_of(const Call& call, QueryText text) {
  const Services& services = call.services;
  return {.targets =
              [&services, caller = call.caller(), indexes = std::string(call.path("index"))] {
                return search::select_targets(services.catalog, caller, indexes);
              },
          .query =
              [&services, text = std::move(text)](const std::string& index) {
                const auto schema = schema_of(services.catalog, index);
                query::Context context(*schema, index, absl::FromChrono(services.clock.now()));
                return text.read(context);
              }};
}

Result<> follow(Call& call, tail::Tails& tails) {
  tail::Subject subject = subject_of(call, TRY(QueryText::take(call.url())));
  TRY(call.url().finish());
  // A bad query is refused now, and not when the first document comes.
  const std::vector<search::Target> targets = TRY(subject.targets());
  TRY(subject.query(targets.empty() ? "" : targets.front().name));
  const auto reader = std::make_shared<EventReader>(call);
  return tails.add({call.services.search, call.services.catalog, std::move(subject), reader, reader->gone()});
}

}  // namespace

void add_tail_route(Router& router, tail::Tails& tails) {
  router.quickwit("GET", "{index}/tail", Need::read, "Follow new matches, as server-sent events",
                  [&tails](Call& call) { return follow(call, tails); });
}

}  // namespace millrace::api
