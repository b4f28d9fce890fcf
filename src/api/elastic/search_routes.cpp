#include <absl/strings/str_join.h>

#include <utility>

#include "api/elastic/context_relay.hpp"
#include "api/elastic/index_options.hpp"
#include "api/elastic/paging_routes.hpp"
#include "api/elastic/search_reply.hpp"
#include "api/lines.hpp"
#include "api/routes.hpp"
#include "base/join.hpp"

namespace millrace::api::elastic {
namespace {

using query::Json;
using query::Options;
using query::elastic::SearchRequest;

constexpr std::size_t max_searches_per_request = 128;

/// One search of a request, as it was sent.
struct Sent {
  Json body;
  Json header{Json::Kind::object};  ///< In `_msearch`, it holds what would be the URL's parameters.
  std::optional<Options> url{};
  std::string point_in_time{};
};
using SentPointer = std::shared_ptr<Sent>;

Result<SentPointer> make_sent(Call& call, Json body, Json header = {Json::Kind::object, "the URL"}) {
  auto sent = std::make_shared<Sent>(std::move(body), std::move(header));
  sent->url = TRY(Options::of(sent->header));
  sent->url->fall_back_on(call.url());
  return sent;
}

/// Those of the point in time that the body names, or else those of `indexes`.
std::expected<std::vector<search::Target>, Refusal> find_targets(Call& call, SearchContexts& contexts,
                                                                 std::string_view indexes, Sent& sent) {
  const Json* json = TRY(Options::of(sent.body)).take("pit");
  if (json == nullptr) {
    return TRY(take_targets(call, indexes, *sent.url));
  }
  if (!indexes.empty()) {
    return fail(ErrorKind::invalid_argument, "a search with [pit] cannot name indexes");
  }
  Options options = TRY(Options::of(*json));
  sent.point_in_time = TRY(query::as_text(*TRY(options.require("id"))));
  const std::optional<Duration> keep_alive = TRY(as_keep_alive(options.take("keep_alive")));
  TRY(options.finish());
  std::optional<SearchContext> context = contexts.find(call.caller(), sent.point_in_time, keep_alive);
  if (!context || context->scroll) {
    return std::unexpected(missing_context(sent.point_in_time));
  }
  return std::move(context->targets);
}

/// True if the request goes to the node that has the first of its points in time.
bool is_passed_on(Call& call, const std::vector<SentPointer>& searches) {
  for (const SentPointer& sent : searches) {
    const auto point = std::ranges::find(sent->body.children, "pit", &Json::key);
    if (point != sent->body.children.end()) {
      const auto id = std::ranges::find(point->children, "id", &Json::key);
      return id != point->children.end() && pass_to_keeper(call, id->text);
    }
  }
  return false;
}

using Parse = Result<SearchRequest> (*)(const Json&, Options&, query::Context&);

/// Reading the order heeds all of the URL that is left.
std::expected<SearchOrder, Refusal> make_order(Call& call, SearchContexts& contexts, const SentPointer& sent,
                                               Parse parse) {
  Options& url = *sent->url;
  const Json* named = sent->header.children.empty() ? nullptr : url.take_any({"index", "indices"});
  const std::string indexes = named != nullptr ? absl::StrJoin(TRY(query::as_names(*named)), ",") : "";
  auto targets = find_targets(call, contexts, indexes.empty() ? call.path("index") : indexes, *sent);
  if (!targets) {
    return std::unexpected(std::move(targets.error()));
  }
  const bool allow_partial_results = TRY(url.flag("allow_partial_search_results", false));
  TRY(url.choice("search_type", {"query_then_fetch"}));
  // These say where and how to run a search.
  url.ignore({"batched_reduce_size", "ccs_minimize_roundtrips", "max_concurrent_searches",
              "max_concurrent_shard_requests", "pre_filter_shard_size", "preference", "request_cache", "routing"});
  return SearchOrder{std::move(*targets), allow_partial_results,
                     [sent, parse](query::Context& context) -> Result<SearchRequest> {
                       SearchRequest request = TRY(parse(sent->body, *sent->url, context));
                       TRY(sent->url->finish());
                       return request;
                     }};
}

/// A page that began elsewhere or was cut short would make a scroll lose hits.
Result<SearchRequest> parse_scroll(const Json& body, Options& url, query::Context& context) {
  SearchRequest request = TRY(query::elastic::parse_search(body, url, context));
  if (request.from > 0 || request.spec.hit_count == 0 || request.spec.after || request.timeout) {
    return fail(ErrorKind::invalid_argument, "a scroll cannot have [from], [search_after], [timeout] or a [size] of 0");
  }
  return request;
}

Result<> write_answer(JsonWriter& json, const Call& call, const Sent& sent, const Answer& answer) {
  if (!sent.point_in_time.empty()) {
    json.member("pit_id", sent.point_in_time);
  }
  return write_search_result(json, call, *answer.view, answer.result);
}

Result<> search(Call& call, SearchContexts& contexts) {
  contexts.close_expired();
  const std::optional<Duration> scroll = TRY(as_keep_alive(call.url().take("scroll")));
  const SentPointer sent = TRY(make_sent(call, TRY(call.take_json())));
  if (is_passed_on(call, {sent})) {
    return {};
  }
  auto order = make_order(call, contexts, sent, scroll ? parse_scroll : query::elastic::parse_search);
  if (!order) {
    call.refuse(order.error());
    return {};
  }
  order->freshness = scroll ? search::Freshness::lasting : search::Freshness::searchable;
  auto reply = [&call, &contexts, sent, scroll, partial = order->allow_partial_results](const Answer& first) {
    const ContextId id = scroll ? open_scroll(contexts, call.caller(), first, partial, *scroll) : ContextId();
    if (!id) {
      call.refuse(id.error());
      return Result<>();
    }
    return call.reply_with([&](JsonWriter& json) -> Result<> {
      if (scroll) {
        json.member("_scroll_id", *id);
      }
      return write_answer(json, call, *sent, first);
    });
  };
  answer(call, std::move(*order), call.then<Answer>(std::move(reply)));
  return {};
}

Result<> count(Call& call, SearchContexts& contexts) {
  auto order = make_order(call, contexts, TRY(make_sent(call, TRY(call.take_json()))), query::elastic::parse_count);
  auto reply = [&call](const Answer& answer) {
    return call.reply_with([&](JsonWriter& json) {
      json.member("count", answer.result.match_count);
      write_shards(json, answer.result.targets, answer.result.failures);
    });
  };
  order ? answer(call, std::move(*order), call.then<Answer>(reply)) : call.refuse(order.error());
  return {};
}

Result<std::vector<SentPointer>> read_searches(Call& call, std::string_view text) {
  std::vector<SentPointer> searches;
  do {
    const std::string_view header = take_line(text);
    const std::string_view body = take_line(text);
    if (is_blank(body) || searches.size() == max_searches_per_request) {
      return fail(ErrorKind::invalid_argument,
                  "[_msearch] takes a header line and a body line for each of 1 to {} searches",
                  max_searches_per_request);
    }
    const std::size_t line = 2 * searches.size() + 1;
    Json options = TRY(query::parse_json(is_blank(header) ? "{}" : header, fmt::format("line {}", line)));
    searches.push_back(
        TRY(make_sent(call, TRY(query::parse_json(body, fmt::format("line {}", line + 1))), std::move(options))));
  } while (!is_blank(text));
  return searches;
}

std::string failed_response(const Refusal& refusal) {
  return json_object([&](JsonWriter& json) { refusal.write_members(Dialect::elastic, json); });
}

Result<std::string> response_of(const Call& call, const Sent& sent, Result<Answer> outcome) {
  const Answer answer = TRY(std::move(outcome));
  JsonWriter json;
  TRY(json.object(
      [&] { return write_answer(json, call, sent, answer).transform([&] { json.member("status", 200); }); }));
  return json.take();
}

Result<> multi_search(Call& call, SearchContexts& contexts) {
  const std::vector<SentPointer> searches = TRY(read_searches(call, TRY(call.take_body())));
  if (is_passed_on(call, searches)) {
    return {};
  }
  const Join<std::string> all(searches.size(), [call = call.shared_from_this()](const auto& responses) {
    call->reply(json_object([&](JsonWriter& json) {
      json.member("took", call->took());
      json.key("responses").array([&] {
        for (const Result<std::string>& response : responses) {
          response ? json.raw(*response) : json.raw(failed_response(response.error()));
        }
      });
    }));
  });
  const auto holding = std::make_shared<search::Permits::Holding>();
  for (std::size_t place = 0; place < searches.size(); ++place) {
    auto order = make_order(call, contexts, searches[place], query::elastic::parse_search);
    if (order) {
      order->holding = holding;
    }
    auto respond = [&call, sent = searches[place], done = all.place(place)](Result<Answer> outcome) {
      done(catching([&] { return response_of(call, *sent, std::move(outcome)); }));
    };
    order ? answer(call, std::move(*order), std::move(respond)) : all.place(place)(failed_response(order.error()));
  }
  return {};
}

}  // namespace

void add_search_routes(Router& router) {
  const auto contexts = std::make_shared<SearchContexts>(router.services());
  for (const std::string prefix : {"", "{index}/"}) {
    router.elastic("GET POST", prefix + "_search", Need::read, "Search",
                   [contexts](Call& call) { return search(call, *contexts); });
    router.elastic("GET POST", prefix + "_count", Need::read, "Count the documents that match",
                   [contexts](Call& call) { return count(call, *contexts); });
    router.elastic("GET POST", prefix + "_msearch", Need::read, "Run several searches",
                   [contexts](Call& call) { return multi_search(call, *contexts); });
  }
  add_paging_routes(router, contexts);
}

}  // namespace millrace::api::elastic
