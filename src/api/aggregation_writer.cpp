#include "api/aggregation_writer.hpp"

#include <algorithm>
#include <cmath>

#include "api/hits/hit_writer.hpp"

#include "api/bucket_keys.hpp"
#include "query/aggregation/metrics.hpp"
#include "query/aggregation/pipelines.hpp"

namespace millrace::api {
namespace {

using namespace splitindex;
using query::AggregationLevel;
using query::AggregationView;
using query::Pipeline;
using Shape = AggregationView::Shape;

/// What typed clients choose a class by.
std::string_view typed_key(const AggregationView& view, const AggregationResult& result) {
  if (view.type != "terms") {
    return view.type == "percentiles" ? "tdigest_percentiles" : view.type;
  }
  std::string_view type = "lterms";
  for (const Bucket& bucket : std::get<Buckets>(result.value).buckets) {
    if (std::holds_alternative<std::string>(bucket.key)) {
      return "sterms";
    }
    const double number = std::holds_alternative<Number>(bucket.key) ? query::as_double(bucket.key) : 0;
    type = std::trunc(number) == number ? type : "dterms";
  }
  return type;
}

std::string_view typed_key(const Pipeline& pipeline) {
  if (pipeline.type == "derivative" || pipeline.type == "stats_bucket") {
    return pipeline.type;
  }
  return pipeline.statistic == "min" || pipeline.statistic == "max" ? "bucket_metric_value" : "simple_value";
}

/// Padding may push buckets of the engine's off the end.
std::uint64_t count_left_out(const AggregationView& view, const Buckets& result) {
  std::uint64_t count = result.other_document_count;
  if (view.padding) {
    std::ranges::for_each(result.buckets, [&](const Bucket& bucket) { count += bucket.document_count; });
    std::ranges::for_each(query::buckets_of(view, result),
                          [&](const Bucket* shown) { count -= shown->document_count; });
  }
  return count;
}

class AggregationWriter {
 public:
  AggregationWriter(JsonWriter& json, bool typed_keys, const search::SearchResult& result)
      : json_(json), typed_keys_(typed_keys), result_(result) {}

  /// A failure after which what was written is of no use.
  Result<> outcome;

  void write_level(const AggregationLevel& level, std::span<const AggregationResult> results,
                   std::span<const query::Row::Added> added = {}) {
    for (std::size_t place = 0; place < results.size(); ++place) {
      const AggregationView& view = level.aggregations[place];
      write_named(view, typed_keys_ ? typed_key(view, results[place]) : "",
                  [&] { std::visit([&](const auto& result) { write_members(view, result); }, results[place].value); });
    }
    for (std::size_t place = 0; place < level.pipelines.size(); ++place) {
      const Pipeline& pipeline = level.pipelines[place];
      if (pipeline.effect == Pipeline::Effect::summarize) {
        write_named(pipeline, typed_key(pipeline), [&] { write_summary(pipeline, level, results); });
      } else if (added[place].value) {
        write_named(pipeline, typed_key(pipeline), [&] { write_added(added[place]); });
      }
    }
  }

 private:
  template <class Named, class Fill>
  void write_named(const Named& named, std::string_view type, Fill fill) {
    (typed_keys_ ? json_.key(fmt::format("{}#{}", type, named.name)) : json_.key(named.name)).object([&] {
      if (named.meta) {
        json_.member("meta", *named.meta);
      }
      fill();
    });
  }

  void write_added(const query::Row::Added& added) {
    json_.member("value", *added.value);
    if (added.per_unit) {
      json_.member("normalized_value", *added.per_unit);
    }
  }

  void write_summary(const Pipeline& pipeline, const AggregationLevel& level,
                     std::span<const AggregationResult> results) {
    const query::Summary summary = query::summarize(pipeline, level, results);
    const Shape shape = pipeline.statistic == "stats" ? Shape::many_values : Shape::single_value;
    write_members({.name = {}, .type = pipeline.statistic, .shape = shape}, summary.stats);
    if (pipeline.statistic == "min" || pipeline.statistic == "max") {
      json_.key("keys").array([&] {
        for (const Bucket* bucket : summary.extremes) {
          json_.value(name_of(level.aggregations[pipeline.sibling], *bucket));
        }
      });
    }
  }

  void write_contents(const AggregationView& view, const Bucket& bucket, std::span<const query::Row::Added> added) {
    json_.member("doc_count", bucket.document_count);
    if (view.shows_error) {
      json_.member("doc_count_error_upper_bound", 0);
    }
    write_level(view.inner, bucket.children, added);
  }

  void write_members(const AggregationView& view, const Buckets& result) {
    if (view.shape == Shape::one_bucket) {
      write_contents(view, result.buckets.at(0), {});
      return;
    }
    if (view.type.ends_with("terms")) {
      json_.member("doc_count_error_upper_bound", 0);
      json_.member("sum_other_doc_count", count_left_out(view, result));
    } else if (view.type == "composite" && !result.buckets.empty()) {
      write_after_key(json_, view, result.buckets.back());
    } else if (!view.interval.empty()) {
      json_.member("interval", view.interval);
    }
    const auto write_all = [&] {
      for (const query::Row& row : query::rows_of(view, result)) {
        if (--buckets_left_ < 0) {
          outcome = query::too_many_buckets();
          return;
        }
        (view.keyed ? json_.key(name_of(view, *row.bucket)) : json_).object([&] {
          write_key(json_, view, *row.bucket);
          write_contents(view, *row.bucket, row.added);
        });
      }
    };
    view.keyed ? json_.key("buckets").object(write_all) : json_.key("buckets").array(write_all);
  }

  void write_statistic(const AggregationView& view, const Stats& stats, std::string_view name, std::string_view key) {
    const double value = query::statistic_of(stats, name, view.sigma);
    name == "count" ? json_.member(key, stats.count) : json_.member(key, value);
    if (stats.of_dates && stats.count > 0 && (name == "min" || name == "max" || name == "avg")) {
      json_.member(fmt::format("{}_as_string", key),
                   view.dates.write(query::to_instant(absl::FromUnixMillis(std::llround(std::floor(value))))));
    }
  }

  void write_members(const AggregationView& view, const Stats& stats) {
    if (view.shape == Shape::single_value) {
      write_statistic(view, stats, view.type, "value");
      return;
    }
    for (const std::string_view name : query::statistic_names(view.type)) {
      write_statistic(view, stats, name, name);
    }
    if (view.type == "extended_stats") {
      json_.key("std_deviation_bounds").object([&] {
        for (const std::string_view name : query::bound_names()) {
          write_statistic(view, stats, fmt::format("std_{}", name), name);
        }
      });
    }
  }

  void write_members(const AggregationView& view, const Percentiles& result) {
    const auto write_all = [&] {
      for (std::size_t place = 0; place < view.percents.size(); ++place) {
        const double value = result.values.empty() ? NAN : result.values[place];
        if (view.keyed) {
          json_.member(to_json(view.percents[place]), value);
          continue;
        }
        json_.object([&] {
          json_.member("key", view.percents[place]);
          json_.member("value", value);
        });
      }
    };
    view.keyed ? json_.key("values").object(write_all) : json_.key("values").array(write_all);
  }

  void write_members(const AggregationView& /*view*/, const Count& count) { json_.member("value", count.value); }
  void write_members(const AggregationView& view, const TopHits& top) {
    std::vector<search::FoundHit> hits;
    for (const RankedHit& ranked : std::span(top.hits).subspan(std::min(view.from, top.hits.size()))) {
      hits.push_back({ranked.index, ranked.hit, result_.top_documents.at({ranked.index, ranked.hit.id})});
    }
    json_.key("hits").object([&] {
      json_.key("total").object([&] {
        json_.member("value", top.match_count);
        json_.member("relation", "eq");
      });
      outcome = outcome.and_then([&] { return HitWriter(view.hits).write_list(json_, result_.targets, hits); });
    });
  }

  JsonWriter& json_;
  bool typed_keys_;
  const search::SearchResult& result_;
  std::int64_t buckets_left_ = SearchSpec().max_buckets;
};

}  // namespace

Result<> write_aggregations(JsonWriter& json, const query::elastic::SearchView& view,
                            const search::SearchResult& result) {
  AggregationWriter writer(json, view.typed_keys, result);
  if (!view.aggregations.empty()) {
    json.key("aggregations").object([&] { writer.write_level(view.aggregations, result.aggregations); });
  }
  return writer.outcome;
}

}  // namespace millrace::api
