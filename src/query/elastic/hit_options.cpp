#include "query/elastic/hit_options.hpp"

#include <utility>

#include "query/elastic/query_dsl.hpp"

namespace millrace::query::elastic {
namespace {

Result<> check_pattern_count(std::string_view key, std::size_t count) {
  if (count > max_field_patterns) {
    return fail(ErrorKind::invalid_argument, "[{}] has more than the limit of {} names", key, max_field_patterns);
  }
  return {};
}

Result<> add_wanted_fields(const Json* list, absl::Time now, std::vector<WantedField>& fields) {
  for (const Json& entry : as_list(list)) {
    Options options = TRY(Options::of(entry, "field"));
    std::string pattern = TRY(as_text(*TRY(options.require("field"))));
    fields.push_back({std::move(pattern), TRY(take_date_dialect(options, now))});
    options.ignore({"include_unmapped"});
    TRY(options.finish());
    TRY(check_pattern_count(list->key, fields.size()));
  }
  return {};
}

Result<> take_tag(Options& options, std::string_view key, std::string& tag) {
  constexpr std::size_t max_tag_bytes = 128;
  if (const Json* tags = options.take(key); tags != nullptr && !as_list(*tags).empty()) {
    tag = TRY(as_text(as_list(*tags).front()));
  }
  if (tag.size() > max_tag_bytes) {
    return fail(ErrorKind::invalid_argument, "[{}] is longer than the limit of {} bytes", key, max_tag_bytes);
  }
  return {};
}

Result<HighlightedField> take_highlight_options(Options& options, Context& context, HighlightedField field) {
  TRY(take_tag(options, "pre_tags", field.before));
  TRY(take_tag(options, "post_tags", field.after));
  field.fragment_size = TRY(options.count("fragment_size", field.fragment_size));
  field.fragment_count = TRY(options.count("number_of_fragments", field.fragment_count));
  field.no_match_size = TRY(options.count("no_match_size", field.no_match_size));
  field.require_field_match = TRY(options.flag("require_field_match", field.require_field_match));
  if (const Json* encoder = options.take("encoder")) {
    field.escape_html = TRY(as_choice(*encoder, {"default", "html"})) == "html";
  }
  if (const Json* query = options.take("highlight_query")) {
    field.query = std::make_shared<const splitindex::Query>(TRY(parse_query(*query, context)));
  }
  TRY(options.choice("type", {"unified", "plain", "fvh"}));
  TRY(options.choice("order", {"none"}));
  options.ignore({"force_source", "max_analyzed_offset"});
  TRY(options.finish());
  return field;
}

Result<std::vector<HighlightedField>> read_highlight(const Json& json, Context& context) {
  Options options = TRY(Options::of(json));
  const Json* lists = options.take("fields");
  const HighlightedField shared = TRY(take_highlight_options(options, context, {}));
  std::vector<HighlightedField> fields;
  for (const Json& list : as_list(lists)) {
    TRY(Options::of(list));
    for (const Json& entry : list.children) {
      Options own = TRY(Options::of(entry));
      fields.push_back(TRY(take_highlight_options(own, context, shared)));
      fields.back().pattern = entry.key;
      TRY(check_pattern_count(json.key, fields.size()));
    }
  }
  return fields;
}

}  // namespace

Result<std::optional<SourceFilter>> read_source_filter(const Json& json) {
  if (const Result<bool> shown = as_flag(json)) {
    return *shown ? std::optional(SourceFilter{}) : std::nullopt;
  }
  Options options = TRY(Options::of(json, "includes"));
  SourceFilter filter;
  if (const Json* includes = options.take_any({"includes", "include"})) {
    filter.includes = TRY(as_names(*includes));
  }
  if (const Json* excludes = options.take_any({"excludes", "exclude"})) {
    filter.excludes = TRY(as_names(*excludes));
  }
  TRY(options.finish());
  TRY(check_pattern_count(json.key, filter.includes.size() + filter.excludes.size()));
  return filter;
}

Result<> take_hit_view(Options& options, Context& context, HitView& view) {
  // No field is stored apart from the source, so this only says what to leave out.
  if (const Json* stored = options.take("stored_fields")) {
    const std::vector<std::string> names = TRY(as_names(*stored));
    view.shows_id = !std::ranges::contains(names, "_none_");
    view.source = std::ranges::contains(names, "_source") ? view.source : std::nullopt;
  }
  if (const Json* source = options.take("_source")) {
    view.source = TRY(read_source_filter(*source));
  }
  TRY(add_wanted_fields(options.take("docvalue_fields"), context.now, view.fields));
  TRY(add_wanted_fields(options.take("fields"), context.now, view.fields));
  if (const Json* highlight = options.take("highlight")) {
    view.highlights = TRY(read_highlight(*highlight, context));
  }
  view.shows_version = TRY(options.flag("version", false));
  options.ignore_if_off({"explain", "script_fields", "seq_no_primary_term"});
  return {};
}

}  // namespace millrace::query::elastic
