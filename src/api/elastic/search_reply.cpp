#include "api/elastic/search_reply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/elastic/index_options.hpp"
#include "base/overloaded.hpp"

namespace millrace::api::elastic {
namespace {

using query::elastic::AggregationView;
using query::elastic::SearchView;
using Shape = AggregationView::Shape;
using namespace splitindex;

void write_value(JsonWriter& json, const Value& value) {
  std::visit(Overloaded{[&](bool flag) { json.value(int{flag}); },
                        [&](Number number) {
                          const bool whole = std::trunc(number) == number && std::abs(number) < 0x1p64L;
                          whole ? json.raw(fmt::format("{:.0f}", number)) : json.value(static_cast<double>(number));
                        },
                        [&](Instant instant) { json.value(absl::ToUnixMillis(query::to_time(instant))); },
                        [&](const std::string& text) { json.value(text); }},
             value);
}

void write_aggregations(JsonWriter& json, const std::vector<AggregationView>& views,
                        const std::vector<AggregationResult>& results);

void write_bucket(JsonWriter& json, const AggregationView& view, const Bucket& bucket) {
  json.object([&] {
    if (const auto* instant = std::get_if<Instant>(&bucket.key)) {
      json.member("key_as_string", view.dates.write(*instant));
    } else if (const auto* flag = std::get_if<bool>(&bucket.key)) {
      json.member("key_as_string", *flag ? "true" : "false");
    }
    write_value(json.key("key"), bucket.key);
    json.member("doc_count", bucket.document_count);
    write_aggregations(json, view.children, bucket.children);
  });
}

void write_members(JsonWriter& json, const AggregationView& view, const Buckets& result) {
  if (view.shape == Shape::terms) {
    json.member("doc_count_error_upper_bound", 0);
    json.member("sum_other_doc_count", result.other_document_count);
  }
  const auto write_all = [&] {
    for (const Bucket& bucket : result.buckets) {
      write_bucket(view.keyed ? json.key(view.dates.write(std::get<Instant>(bucket.key))) : json, view, bucket);
    }
  };
  view.keyed ? json.key("buckets").object(write_all) : json.key("buckets").array(write_all);
}

void write_members(JsonWriter& json, const AggregationView& view, const Stats& stats) {
  const auto write = [&](Shape shape, std::string_view name, double value) {
    if (view.shape == shape || view.shape == Shape::stats) {
      json.member(view.shape == shape ? "value" : name, stats.count > 0 || shape == Shape::sum ? value : NAN);
    }
  };
  if (view.shape == Shape::stats) {
    json.member("count", stats.count);
  }
  write(Shape::min, "min", stats.min);
  write(Shape::max, "max", stats.max);
  write(Shape::avg, "avg", stats.sum / static_cast<double>(stats.count));
  write(Shape::sum, "sum", stats.sum);
}

void write_members(JsonWriter& json, const AggregationView& view, const Percentiles& result) {
  const auto write_all = [&] {
    for (std::size_t place = 0; place < view.percents.size(); ++place) {
      const double value = result.values.empty() ? NAN : result.values[place];
      if (view.keyed) {
        json.member(to_json(view.percents[place]), value);
      } else {
        json.object([&] {
          json.member("key", view.percents[place]);
          json.member("value", value);
        });
      }
    }
  };
  view.keyed ? json.key("values").object(write_all) : json.key("values").array(write_all);
}

void write_members(JsonWriter& json, const AggregationView& /*view*/, const Count& count) {
  json.member("value", count.value);
}

void write_aggregations(JsonWriter& json, const std::vector<AggregationView>& views,
                        const std::vector<AggregationResult>& results) {
  for (std::size_t place = 0; place < views.size(); ++place) {
    const auto write = [&](const auto& result) { write_members(json, views[place], result); };
    json.key(views[place].name).object([&] { std::visit(write, results[place].value); });
  }
}

void write_total(JsonWriter& json, const SearchView& view, const search::SearchResult& result) {
  if (view.total_as_number) {
    view.shows_total ? json.member("total", result.match_count) : json.member("total", -1);
  } else if (view.shows_total) {
    json.key("total").object([&] {
      json.member("value", std::min(result.match_count, view.total_up_to));
      json.member("relation", result.match_count > view.total_up_to || result.timed_out ? "gte" : "eq");
    });
  }
}

void write_hit(JsonWriter& json, const SearchView& view, const std::string& index, const search::FoundHit& found) {
  json.member("_index", index);
  json.member("_id", found.document.id);
  json.key("_score").null();
  if (view.shows_source) {
    json.key("_source").raw(found.document.source);
  }
  if (view.shows_sort_values) {
    json.key("sort").array([&] {
      for (const std::optional<Value>& value : found.hit.sort_values) {
        value ? write_value(json, *value) : json.null();
      }
    });
  }
}

}  // namespace

void write_search_result(JsonWriter& json, const SearchView& view, const search::SearchResult& result) {
  json.member("timed_out", result.timed_out);
  write_shards(json, result.targets, result.failures);
  json.key("hits").object([&] {
    write_total(json, view, result);
    json.key("max_score").null();
    json.key("hits").array([&] {
      for (const search::FoundHit& found : result.hits) {
        json.object([&] { write_hit(json, view, result.targets[found.target].name, found); });
      }
    });
  });
  if (!view.aggregations.empty()) {
    json.key("aggregations").object([&] { write_aggregations(json, view.aggregations, result.aggregations); });
  }
}

}  // namespace millrace::api::elastic
