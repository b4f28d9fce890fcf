#include "api/elastic/search_reply.hpp"

#include <algorithm>

#include "api/aggregation_writer.hpp"
#include "api/elastic/index_options.hpp"
#include "api/hits/hit_writer.hpp"
#include "api/search_order.hpp"

namespace millrace::api::elastic {
namespace {

using query::elastic::SearchView;

void write_total(JsonWriter& json, const SearchView& view, const search::SearchResult& result) {
  if (view.total_as_number) {
    view.shows_total ? json.member("total", result.match_count) : json.member("total", -1);
  } else if (view.shows_total) {
    const bool is_partial = result.timed_out || !result.failures.empty();
    json.key("total").object([&] {
      json.member("value", std::min(result.match_count, view.total_up_to));
      json.member("relation", result.match_count > view.total_up_to || is_partial ? "gte" : "eq");
    });
  }
}

}  // namespace

Result<> write_search_result(JsonWriter& json, const Call& call, const SearchView& view,
                             const search::SearchResult& result) {
  json.member("took", call.took());
  json.member("timed_out", result.timed_out);
  write_shards(json, result.targets, result.failures);
  TRY(json.key("hits").object([&] {
    write_total(json, view, result);
    return HitWriter(view.hits).write_list(json, result.targets, result.hits);
  }));
  write_profile(json, view, result.reads);
  return write_aggregations(json, view, result);
}

}  // namespace millrace::api::elastic
