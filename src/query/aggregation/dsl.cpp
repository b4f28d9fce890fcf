#include "query/aggregation/dsl.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "query/aggregation/readers.hpp"
#include "query/leaves.hpp"

namespace millrace::query {
namespace {

using Shape = AggregationView::Shape;

struct Type {
  std::string_view name;
  Shape shape;
  Result<> (*read)(Draft&);
};

constexpr auto types = std::to_array<Type>({
    {"auto_date_histogram", Shape::histogram, read_auto_date_histogram},
    {"avg", Shape::single_value, read_stats},
    {"cardinality", Shape::single_value, read_cardinality},
    {"composite", Shape::buckets, read_composite},
    {"date_histogram", Shape::histogram, read_date_histogram},
    {"date_range", Shape::buckets, read_range},
    {"extended_stats", Shape::many_values, read_extended_stats},
    {"filter", Shape::one_bucket, read_filter},
    {"filters", Shape::buckets, read_filters},
    {"histogram", Shape::histogram, read_histogram},
    {"ip_range", Shape::buckets, read_ip_range},
    {"max", Shape::single_value, read_stats},
    {"min", Shape::single_value, read_stats},
    {"missing", Shape::one_bucket, read_missing},
    {"multi_terms", Shape::buckets, read_multi_terms},
    {"percentiles", Shape::many_values, read_percentiles},
    {"range", Shape::buckets, read_range},
    {"stats", Shape::many_values, read_stats},
    {"sum", Shape::single_value, read_stats},
    {"terms", Shape::buckets, read_terms},
    {"top_hits", Shape::hits, read_top_hits},
    {"value_count", Shape::single_value, read_value_count},
});

Result<NamedAggregation> open(const Json& whole) {
  if (whole.key.find_first_of("[]>") != std::string::npos) {
    return fail(ErrorKind::invalid_argument, "the name [{}] of an aggregation cannot have [, ] or >", whole.key);
  }
  const auto body = std::ranges::find_if(whole.children, [](const Json& member) {
    return member.key != "aggs" && member.key != "aggregations" && member.key != "meta";
  });
  if (!whole.is_object() || body == whole.children.end()) {
    return fail(ErrorKind::invalid_argument, "the aggregation [{}] has no type", whole.key);
  }
  return NamedAggregation{whole, *body};
}

class AggregationParser {
 public:
  explicit AggregationParser(Context& context) : context_(context) {}

  Result<Aggregations> take_level(Options& options, const AggregationView* parent, std::size_t depth) {
    Aggregations level;
    const Json* json = options.take_any({"aggs", "aggregations"});
    if (json == nullptr) {
      return level;
    }
    TRY(Options::of(*json));
    std::set<std::string_view> names;
    std::vector<NamedAggregation> pipelines;
    for (const Json& member : json->children) {
      if (++count_ > max_aggregations || depth > max_aggregation_depth) {
        return fail(ErrorKind::invalid_argument, "the request is past the limit of {} aggregations, nested {} deep",
                    max_aggregations, max_aggregation_depth);
      }
      if (!names.insert(member.key).second) {
        return fail(ErrorKind::invalid_argument, "two aggregations are named [{}]", member.key);
      }
      const NamedAggregation named = TRY(open(member));
      if (is_pipeline(named.body.key)) {
        pipelines.push_back(named);
      } else {
        TRY(read(named, level.specs.emplace_back(), level.views.aggregations.emplace_back(), depth));
      }
    }
    TRY(read_pipelines(pipelines, parent, level.views));
    return level;
  }

 private:
  Result<> read(const NamedAggregation& named, splitindex::Aggregation& spec, AggregationView& view,
                std::size_t depth) {
    const auto* type = std::ranges::find(types, named.body.key, &Type::name);
    if (type == types.end()) {
      return fail(ErrorKind::unsupported, "the aggregation type [{}] is not supported", named.body.key);
    }
    view = {.name = named.whole.key, .type = type->name, .shape = type->shape};
    Options outer = TRY(Options::of(named.whole));
    outer.take(type->name);
    if (const Json* meta = outer.take("meta")) {
      view.meta = *meta;
    }
    if (type->shape >= Shape::one_bucket) {
      Aggregations inner = TRY(take_level(outer, &view, depth + 1));
      spec.children = std::move(inner.specs);
      view.inner = std::move(inner.views);
    }
    outer.ignore_if_off({"aggs", "aggregations"});
    TRY(outer.finish());

    Draft draft{context_, named.body, TRY(Options::of(named.body)), spec, view};
    if (draft.options.take("script") != nullptr) {
      return fail(ErrorKind::unsupported, "[script] is not supported in [{}]", type->name);
    }
    TRY(type->read(draft));
    if (const Result<Field> field = context_.field(spec.field); field && field->answers && !view.dates.format) {
      view.dates.format = field->answers->date_format();
    }
    return draft.options.finish();
  }

  Context& context_;
  std::size_t count_ = 0;
};

}  // namespace

Result<Aggregations> take_aggregations(Options& options, Context& context) {
  return AggregationParser(context).take_level(options, nullptr, 1);
}

}  // namespace millrace::query
