#include "api/elastic/paging_routes.hpp"

#include <algorithm>
#include <utility>

#include "api/elastic/context_relay.hpp"
#include "api/elastic/index_options.hpp"
#include "api/elastic/search_reply.hpp"

namespace millrace::api::elastic {
namespace {

using query::Json;
using query::Options;
using search::SearchResult;

Scroll after_page(Scroll scroll, const SearchResult& page) {
  if (!page.hits.empty()) {
    scroll.last_index = page.targets[page.hits.back().target].name;
    scroll.last_hit = page.hits.back().hit;
  }
  return scroll;
}

/// Only the first page has aggregations, and its total stands for all.
search::SpecPointer hits_alone(const splitindex::SearchSpec& first) {
  auto spec = std::make_shared<splitindex::SearchSpec>(first);
  spec->count = false;
  spec->aggregations.clear();
  return spec;
}

search::Search next_page(const SearchContext& context) {
  const Scroll& scroll = *context.scroll;
  search::Search search{context.targets, scroll.spec};
  search.allow_partial_results = scroll.allow_partial_results;
  if (!scroll.last_hit) {
    return search;
  }
  for (search::Target& target : search.targets) {
    auto spec = std::make_shared<splitindex::SearchSpec>(*target.spec);
    spec->after = {scroll.last_hit->sort_values,
                   query::elastic::first_tied_id(target.name, scroll.last_index, scroll.last_hit->id)};
    target.spec = std::move(spec);
  }
  return search;
}

/// Whether there is likely to be another page, and one that is small enough to hold until it is asked for.
bool pays_to_search_ahead(const Scroll& scroll, const SearchResult& page) {
  constexpr std::size_t most_bytes = 16 << 20;
  const std::size_t bytes = std::ranges::fold_left(page.hits, 0UZ, [](std::size_t sum, const search::FoundHit& found) {
    return sum + found.document.source.size();
  });
  return page.hits.size() == scroll.spec->hit_count && bytes <= most_bytes;
}

Result<> give_page(Call& call, SearchContexts& contexts, const std::string& id, SearchContext context,
                   SearchResult page, bool total_as_number) {
  if (call.request.abandoned.stop_requested()) {
    return fail(ErrorKind::cancelled, "the client has gone, so the scroll [{}] stays where it was", id);
  }
  const Scroll scroll = after_page(*context.scroll, page);
  if (!contexts.advance(id, *context.scroll, scroll)) {
    return fail(ErrorKind::conflict, "another request has taken this page of the scroll [{}]", id);
  }
  if (pays_to_search_ahead(scroll, page)) {
    context.scroll = scroll;
    contexts.search_ahead(id, scroll, next_page(context));
  }
  query::elastic::SearchView view = *scroll.view;
  view.total_as_number = total_as_number;
  page.match_count = scroll.match_count;
  return call.reply_with([&](JsonWriter& json) {
    json.member("_scroll_id", id);
    return write_search_result(json, call, view, page);
  });
}

/// Each option may be in the body or in the URL.
Result<Options> options_of(Call& call, const Json& body) {
  Options options = TRY(Options::of(body));
  options.fall_back_on(call.url());
  return options;
}

Result<> scroll_on(Call& call, SearchContexts& contexts) {
  const Json body = TRY(call.take_json());
  Options options = TRY(options_of(call, body));
  const std::string id = TRY(options.text("scroll_id", call.path("id")));
  const std::optional<Duration> keep_alive = TRY(as_keep_alive(options.take("scroll")));
  const bool total_as_number = TRY(options.flag("rest_total_hits_as_int", false));
  TRY(options.finish());
  if (pass_to_keeper(call, id)) {
    return {};
  }
  const std::optional<SearchContext> context = contexts.find(call.caller(), id, keep_alive);
  if (!context || !context->scroll) {
    call.refuse(missing_context(id));
    return {};
  }
  const auto reply = call.then<SearchResult>([&call, &contexts, id, context, total_as_number](SearchResult page) {
    return give_page(call, contexts, id, *context, std::move(page), total_as_number);
  });
  const auto reply_or_search = [&call, context, reply](std::optional<SearchResult> page) {
    if (page) {
      reply(std::move(*page));
      return;
    }
    search::Search search = next_page(*context);
    search.abandoned = call.request.abandoned;
    call.services.search.search(std::move(search), reply);
  };
  if (const std::unique_ptr<PageAhead> ahead = contexts.take_ahead(id, *context->scroll)) {
    ahead->take(reply_or_search);
  } else {
    reply_or_search(std::nullopt);
  }
  return {};
}

/// The ids under `key`, or else those of the path.
Result<std::vector<std::string>> take_ids(Call& call, std::string_view key) {
  const Json body = TRY(call.take_json());
  Options options = TRY(options_of(call, body));
  const Json in_path{Json::Kind::string, {}, std::string(call.path("id"))};
  const Json* given = options.take(key);
  TRY(options.finish());
  std::vector<std::string> ids = TRY(query::as_names(given != nullptr ? *given : in_path));
  if (ids.empty()) {
    return fail(ErrorKind::invalid_argument, "the request needs [{}]", key);
  }
  return ids;
}

template <bool scrolls>
Result<> close(Call& call, SearchContexts& contexts) {
  const auto reply = [&call](const std::vector<std::string>& closed) -> Result<> {
    call.reply(json_object([&](JsonWriter& json) {
                 json.member("succeeded", true);
                 json.member("num_freed", closed.size());
               }),
               !closed.empty() || call.path("id") == "_all" ? 200 : 404);
    return {};
  };
  close_everywhere(call, contexts, TRY(take_ids(call, scrolls ? "scroll_id" : "id")), scrolls,
                   call.then<std::vector<std::string>>(reply));
  return {};
}

void write_closed_points(JsonWriter& json, const std::vector<std::string>& closed) {
  json.key("pits").array([&] {
    for (const std::string& id : closed) {
      json.object([&] {
        json.member("successful", true);
        json.member("pit_id", id);
      });
    }
  });
}

Result<> close_as_opensearch(Call& call, SearchContexts& contexts) {
  const auto reply = [&call](const std::vector<std::string>& closed) {
    return call.reply_with([&](JsonWriter& json) { write_closed_points(json, closed); });
  };
  close_everywhere(call, contexts, TRY(take_ids(call, "pit_id")), false, call.then<std::vector<std::string>>(reply));
  return {};
}

template <bool as_opensearch>
Result<> open_point_in_time(Call& call, SearchContexts& contexts) {
  const Json body = TRY(call.take_json());
  Options options = TRY(options_of(call, body));
  const Duration keep_alive = *TRY(as_keep_alive(TRY(options.require("keep_alive"))));
  search::Search search;
  search.targets = TRY(take_targets(call, call.path("index"), options));
  options.ignore({"allow_partial_pit_creation", "allow_partial_search_results", "preference", "routing"});
  TRY(options.finish());

  search.spec = search::search_for_nothing();
  search.freshness = search::Freshness::lasting;
  search.abandoned = call.request.abandoned;
  auto reply = [&call, &contexts, keep_alive](const SearchResult& result) -> Result<> {
    const ContextId id = contexts.open(call.caller(), {result.targets}, keep_alive);
    if (!id) {
      call.refuse(id.error());
      return {};
    }
    return call.reply_with([&](JsonWriter& json) {
      json.member(as_opensearch ? "pit_id" : "id", *id);
      write_shards(json, result.targets);
      if (as_opensearch) {
        json.member("creation_time", absl::ToUnixMillis(absl::FromChrono(call.services.clock.now())));
      }
    });
  };
  call.services.search.search(std::move(search), call.then<SearchResult>(reply));
  return {};
}

}  // namespace

ContextId open_scroll(SearchContexts& contexts, const access::Caller& owner, const Answer& first,
                      bool allow_partial_results, Duration keep_alive) {
  auto view = std::make_shared<query::elastic::SearchView>(*first.view);
  view->aggregations = {};
  const Scroll start{std::move(view), hits_alone(*first.spec), first.result.match_count, allow_partial_results};
  SearchContext context{first.result.targets, after_page(start, first.result)};
  for (search::Target& target : context.targets) {
    target.spec = target.spec == first.spec ? start.spec : hits_alone(*target.spec);
  }
  return contexts.open(owner, std::move(context), keep_alive);
}

void add_paging_routes(Router& router, const std::shared_ptr<SearchContexts>& contexts) {
  serve_contexts(router, contexts);
  const auto add = [&](std::string_view methods, std::string_view pattern, std::string_view summary,
                       Result<> (*endpoint)(Call&, SearchContexts&)) {
    router.elastic(methods, pattern, Need::read, summary,
                   [contexts, endpoint](Call& call) { return endpoint(call, *contexts); });
  };
  for (const std::string_view pattern : {"_search/scroll", "_search/scroll/{id}"}) {
    add("GET POST", pattern, "Get the next page of a scroll", scroll_on);
    add("DELETE", pattern, "Close scrolls", close<true>);
  }
  add("POST", "{index}/_pit", "Open a point in time", open_point_in_time<false>);
  add("DELETE", "_pit", "Close points in time", close<false>);
  add("POST", "{index}/_search/point_in_time", "Open a point in time", open_point_in_time<true>);
  add("DELETE", "_search/point_in_time", "Close points in time, as in OpenSearch", close_as_opensearch);
  add("DELETE", "_search/point_in_time/{id}", "Close points in time, as in OpenSearch", close_as_opensearch);
}

}  // namespace millrace::api::elastic
