#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "query/aggregation/readers.hpp"
#include "query/aggregation/script.hpp"

namespace millrace::query {
namespace {

using Shape = AggregationView::Shape;
using Effect = Pipeline::Effect;
using Inputs = std::span<const Series>;

constexpr std::uint64_t max_window = 10'000;

struct PipelineDraft {
  const AggregationLevel& level;
  Options options;
  Pipeline pipeline;

  Result<std::string> take_path() { return as_text(*as_first(TRY(options.require("buckets_path")))); }

  Result<> take_input() {
    pipeline.inputs.push_back(TRY(resolve_path(level, TRY(take_path()))));
    return {};
  }

  Result<std::size_t> take_length(std::string_view key, std::uint64_t otherwise) {
    const std::uint64_t length = TRY(options.count(key, otherwise));
    if (length == 0 || length > max_window) {
      return fail(ErrorKind::invalid_argument, "[{}] needs a [{}] from 1 to {}", pipeline.type, key, max_window);
    }
    return length;
  }

  static const Json* as_first(const Json* list) {
    return list->is_array() && list->children.size() == 1 ? list->children.data() : list;
  }
};

/// The text of a script, and the constants that it comes with.
Result<std::pair<std::string, std::span<const Json>>> take_script(Options& outer) {
  Options options = TRY(Options::of(*TRY(outer.require("script")), "source"));
  const Json* source = options.take_any({"source", "inline"});
  const Json* constants = options.take("params");
  TRY(options.choice("lang", {"painless"}));
  TRY(options.finish());
  return std::pair(source != nullptr ? source->text : "",
                   constants != nullptr ? std::span(constants->children) : std::span<const Json>());
}

Result<> read_derivative(PipelineDraft& draft) {
  if (const Json* unit = draft.options.take("unit")) {
    const std::optional<TimeUnit> named = parse_time_unit(unit->text);
    const auto length = named ? usual_length(*named) : parse_duration(unit->text);
    if (!length || *length <= absl::ZeroDuration()) {
      return fail(ErrorKind::invalid_argument, "[unit] must be like [1s] or [day], not [{}]", unit->text);
    }
    draft.pipeline.unit_millis = absl::ToDoubleMilliseconds(*length);
  }
  draft.pipeline.compute = [](Inputs inputs) { return differences(inputs[0], 1, true); };
  return draft.take_input();
}

Result<> read_serial_diff(PipelineDraft& draft) {
  const std::size_t lag = TRY(draft.take_length("lag", 1));
  draft.pipeline.compute = [lag](Inputs inputs) { return differences(inputs[0], lag, false); };
  return draft.take_input();
}

Result<> read_cumulative_sum(PipelineDraft& draft) {
  draft.pipeline.compute = [](Inputs inputs) { return running_totals(inputs[0]); };
  return draft.take_input();
}

Result<> read_moving_fn(PipelineDraft& draft) {
  Window window;
  window.size = TRY(draft.take_length("window", 0));
  window.shift = std::lround(std::clamp<double>(TRY(draft.options.number("shift", 0)), -1e9, 1e9));
  window.function = TRY(parse_window_function(TRY(take_script(draft.options)).first));
  draft.pipeline.compute = [window](Inputs inputs) { return slide(inputs[0], window); };
  return draft.take_input();
}

Result<> read_moving_avg(PipelineDraft& draft) {
  const Json nothing{Json::Kind::object};
  const Json* given = draft.options.take("settings");
  Options settings = TRY(Options::of(given != nullptr ? *given : nothing));
  const std::string_view model = TRY(draft.options.choice("model", {"simple", "linear", "ewma", "holt"}));
  const double alpha = TRY(settings.number("alpha", 0.3));
  const double beta = TRY(settings.number("beta", 0.1));
  TRY(settings.finish());
  TRY(draft.options.choice("predict", {"0"}));
  draft.options.ignore_if_off({"minimize"});

  const std::string script =
      model == "simple"   ? "MovingFunctions.unweightedAvg(values)"
      : model == "linear" ? "MovingFunctions.linearWeightedAvg(values)"
                          : fmt::format("MovingFunctions.holt(values, {}, {})", alpha, model == "holt" ? beta : 0);
  Window window{TRY(draft.take_length("window", 5)), 0, true, nullptr};
  window.function = TRY(parse_window_function(script));
  draft.pipeline.compute = [window](Inputs inputs) { return slide(inputs[0], window); };
  return draft.take_input();
}

Result<> read_script(PipelineDraft& draft) {
  const Json& paths = *TRY(draft.options.require("buckets_path"));
  if (!paths.is_object() || paths.children.empty() || paths.children.size() > max_aggregations) {
    return fail(ErrorKind::invalid_argument, "[buckets_path] of [{}] must name each path", draft.pipeline.type);
  }
  std::vector<std::string> names;
  for (const Json& path : paths.children) {
    names.push_back(path.key);
    draft.pipeline.inputs.push_back(TRY(resolve_path(draft.level, TRY(as_text(path)))));
  }
  const auto [source, constants] = TRY(take_script(draft.options));
  std::vector<double> initial(names.size());
  for (const Json& constant : constants) {
    names.push_back(constant.key);
    initial.push_back(TRY(as_number(constant)));
  }
  const bool skips_gaps = draft.pipeline.effect == Effect::add_value && draft.pipeline.gaps == GapPolicy::skip;
  Script script = TRY(compile_script(source, names));
  draft.pipeline.compute = [script = std::move(script), initial, skips_gaps](Inputs inputs) {
    Series results(inputs.front().size());
    std::vector<double> values = initial;
    for (std::size_t bucket = 0; bucket < results.size(); ++bucket) {
      std::ranges::transform(inputs, values.begin(), [&](const Series& input) { return input[bucket].value_or(NAN); });
      if (!skips_gaps || std::ranges::none_of(values, [](double value) { return std::isnan(value); })) {
        results[bucket] = script(values);
      }
    }
    return results;
  };
  return {};
}

Result<> read_bucket_sort(PipelineDraft& draft) {
  Pipeline& pipeline = draft.pipeline;
  pipeline.from = TRY(draft.options.count("from", pipeline.from));
  pipeline.size = TRY(draft.options.count("size", pipeline.size));
  const Json* sort = draft.options.take("sort");
  for (const Json& criterion : as_list(sort)) {
    const Json bare{Json::Kind::object, criterion.text};
    const Json& member = criterion.is_object() ? *TRY(only_member(criterion)) : bare;
    Options options = TRY(Options::of(member, "order"));
    pipeline.descending.push_back(TRY(options.choice("order", {"asc", "desc"})) == "desc");
    TRY(options.finish());
    pipeline.inputs.push_back(TRY(resolve_path(draft.level, member.key)));
    if (pipeline.inputs.size() > max_aggregations) {
      return fail(ErrorKind::invalid_argument, "[sort] has more than the limit of {} keys", max_aggregations);
    }
  }
  return {};
}

Result<> read_summary(PipelineDraft& draft) {
  const std::string path = TRY(draft.take_path());
  const std::size_t cut = std::min(path.find('>'), path.rfind('.'));
  const auto& siblings = draft.level.aggregations;
  const auto sibling = std::ranges::find(siblings, path.substr(0, cut), &AggregationView::name);
  if (cut == std::string::npos || sibling == siblings.end() ||
      (sibling->shape != Shape::buckets && sibling->shape != Shape::histogram)) {
    return fail(ErrorKind::invalid_argument, "the path [{}] must lead into an aggregation with many buckets", path);
  }
  draft.pipeline.sibling = sibling - siblings.begin();
  draft.pipeline.statistic = draft.pipeline.type.substr(0, draft.pipeline.type.find('_'));
  draft.pipeline.inputs.push_back(TRY(resolve_path(sibling->inner, std::string_view(path).substr(cut + 1))));
  return {};
}

struct Type {
  std::string_view name;
  Result<> (*read)(PipelineDraft&);
  Effect effect = Effect::add_value;
  bool needs_histogram = false;
};

constexpr auto types = std::to_array<Type>({
    {"avg_bucket", read_summary, Effect::summarize},
    {"bucket_script", read_script},
    {"bucket_selector", read_script, Effect::select},
    {"bucket_sort", read_bucket_sort, Effect::sort},
    {"cumulative_sum", read_cumulative_sum, Effect::add_value, true},
    {"derivative", read_derivative, Effect::add_value, true},
    {"max_bucket", read_summary, Effect::summarize},
    {"min_bucket", read_summary, Effect::summarize},
    {"moving_avg", read_moving_avg, Effect::add_value, true},
    {"moving_fn", read_moving_fn, Effect::add_value, true},
    {"serial_diff", read_serial_diff, Effect::add_value, true},
    {"stats_bucket", read_summary, Effect::summarize},
    {"sum_bucket", read_summary, Effect::summarize},
});

Result<Pipeline> read_pipeline(const NamedAggregation& named, const AggregationView* parent,
                               const AggregationLevel& level) {
  const Type& type = *std::ranges::find(types, named.body.key, &Type::name);
  const Shape above = parent != nullptr ? parent->shape : Shape::one_bucket;
  if (type.effect != Effect::summarize && above != Shape::histogram &&
      (type.needs_histogram || above != Shape::buckets)) {
    return fail(ErrorKind::invalid_argument, "the [{}] named [{}] must be inside {}", type.name, named.whole.key,
                type.needs_histogram ? "a histogram" : "an aggregation with many buckets");
  }
  PipelineDraft draft{
      level, TRY(Options::of(named.body)), {.name = named.whole.key, .type = type.name, .effect = type.effect}};
  Options outer = TRY(Options::of(named.whole));
  outer.take(type.name);
  if (const Json* meta = outer.take("meta")) {
    draft.pipeline.meta = *meta;
  }
  TRY(outer.finish());
  const std::string_view gaps = TRY(draft.options.choice("gap_policy", {"skip", "insert_zeros", "keep_values"}));
  draft.pipeline.gaps = gaps == "skip"          ? GapPolicy::skip
                        : gaps == "keep_values" ? GapPolicy::keep_values
                                                : GapPolicy::insert_zeros;
  TRY(type.read(draft));
  TRY(draft.options.finish());
  return std::move(draft.pipeline);
}

}  // namespace

bool is_pipeline(std::string_view type) {
  return std::ranges::contains(types, type, &Type::name);
}

Result<> read_pipelines(std::span<const NamedAggregation> pipelines, const AggregationView* parent,
                        AggregationLevel& level) {
  // One that reads another cannot be read before it, so each pass takes those that can be.
  std::vector<const NamedAggregation*> waiting;
  std::ranges::transform(pipelines, std::back_inserter(waiting), [](const auto& named) { return &named; });
  while (!waiting.empty()) {
    std::vector<const NamedAggregation*> deferred;
    std::optional<Error> failure;
    for (const NamedAggregation* named : waiting) {
      if (Result<Pipeline> pipeline = read_pipeline(*named, parent, level)) {
        level.pipelines.push_back(std::move(*pipeline));
      } else if (pipeline.error().kind == ErrorKind::not_found) {
        deferred.push_back(named);
        failure = std::move(pipeline.error());
      } else {
        return fail(std::move(pipeline.error()));
      }
    }
    if (deferred.size() == waiting.size()) {
      return fail(ErrorKind::invalid_argument, "{}", failure->message);
    }
    waiting = std::move(deferred);
  }
  return {};
}

}  // namespace millrace::query
