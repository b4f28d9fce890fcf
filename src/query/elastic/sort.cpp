#include "query/elastic/sort.hpp"

#include <utility>

namespace millrace::query::elastic {
namespace {

using splitindex::SortKey;
using splitindex::Value;

/// Reads `"field": "desc"` or `"field": {"order": "desc", ...}`.
Result<> add_key(const Json& member, Context& context, Sort& sort) {
  if (sort.keys.size() == max_sort_keys) {
    return fail(ErrorKind::invalid_argument, "[sort] has more than the limit of {} keys", max_sort_keys);
  }
  Options options = TRY(Options::of(member, "order"));
  const bool is_score = member.key == "_score";
  const Json* order = options.take("order");
  SortKey key;
  key.descending = order != nullptr ? TRY(as_choice(*order, {"asc", "desc"})) == "desc" : is_score;
  if (sort.view.shows_tie_break || (member.key == "_shard_doc" && key.descending)) {
    return fail(ErrorKind::unsupported, "[_shard_doc] is supported only as the last key, ascending");
  }
  if (member.key == "_shard_doc") {
    sort.view.shows_tie_break = true;
    return options.finish();
  }
  if (is_score) {
    sort.view.score_key = sort.keys.size();
  }
  Column column = is_score               ? Column{std::string(splitindex::score_field)}
                  : member.key == "_doc" ? Column{std::string(splitindex::id_field)}
                                         : TRY(context.column(member.key));
  if (options.take("unmapped_type") == nullptr && column.is_impossible) {
    return fail(ErrorKind::invalid_argument, "no mapping found for [{}] in order to sort on; give an [unmapped_type]",
                member.key);
  }
  key.field = std::move(column.path);
  key.by_address = column.by_address;
  key.missing_first = TRY(options.choice("missing", {"_last", "_first"})) == "_first";
  TRY(options.choice("mode", {key.descending ? "max" : "min"}));

  SortSpelling& spelling = sort.view.spellings.emplace_back();
  spelling.nanoseconds = TRY(options.choice("numeric_type", {"date", "double", "date_nanos"})) == "date_nanos";
  if (const Json* format = options.take("format"); format != nullptr && format->text == "epoch_nanos_int") {
    spelling.nanoseconds = true;
  } else if (format != nullptr) {
    spelling.dates = TRY(take_date_dialect(options, context.now));
  }
  sort.keys.push_back(std::move(key));
  return options.finish();
}

Result<std::optional<Value>> read_sort_value(const Json& json, const SortKey& key, const SortSpelling& spelling) {
  if (json.kind == Json::Kind::null) {
    return std::nullopt;
  }
  const std::string text = TRY(as_text(json));
  if (key.field == splitindex::score_field) {
    return Value(splitindex::Number(static_cast<float>(TRY(as_number(json)))));
  }
  if (json.kind == Json::Kind::boolean) {
    return Value(text == "true");
  }
  const std::optional<splitindex::Number> number = splitindex::parse_number(text);
  if (spelling.nanoseconds && number && std::abs(*number) < 0x1p63L) {
    return Value(splitindex::Instant{static_cast<std::int64_t>(*number)});
  }
  if (const auto span = spelling.dates && json.kind == Json::Kind::string ? spelling.dates->read(json) : std::nullopt) {
    return Value(to_instant(span->first));
  }
  if (json.kind == Json::Kind::number && number) {
    return Value(*number);
  }
  const std::optional<splitindex::Instant> instant = splitindex::parse_instant(text);
  return instant ? Value(*instant) : Value(text);
}

}  // namespace

Result<Sort> read_sort(const Json* json, Context& context) {
  Sort sort;
  for (const Json& criterion : as_list(json)) {
    const Json bare{Json::Kind::object, criterion.is_object() ? "" : TRY(as_text(criterion))};
    for (const Json& member : criterion.is_object() ? std::span(criterion.children) : std::span(&bare, 1)) {
      TRY(add_key(member, context, sort));
    }
  }
  if (sort.keys.empty() && !sort.view.shows_tie_break) {
    sort.keys.push_back({std::string(splitindex::score_field), true});
    sort.view.score_key = 0;
  }
  return sort;
}

Result<> track_scores(Sort& sort, std::optional<splitindex::HitPosition>& after) {
  if (sort.view.score_key) {
    return {};
  }
  if (sort.keys.empty()) {
    return fail(ErrorKind::unsupported, "[track_scores] is not supported with a [sort] by [_shard_doc] alone");
  }
  sort.view.score_key = sort.keys.size();
  sort.keys.push_back({.field = std::string(splitindex::score_field), .is_only_shown = true});
  if (after) {
    after->sort_values.emplace_back();
  }
  return {};
}

Result<splitindex::HitPosition> read_position(const Json& json, const Sort& sort, Context& context) {
  const std::size_t keys = sort.view.spellings.size();
  const bool has_tie_break = sort.view.shows_tie_break && json.children.size() == keys + 1;
  if (!json.is_array() || json.children.empty() || (json.children.size() != keys && !has_tie_break)) {
    return fail(ErrorKind::invalid_argument, "[search_after] must have a value for each of the {} keys of [sort]",
                keys);
  }
  splitindex::HitPosition position;
  for (std::size_t place = 0; place < keys; ++place) {
    position.sort_values.push_back(
        TRY(read_sort_value(json.children[place], sort.keys[place], sort.view.spellings[place])));
  }
  if (has_tie_break) {
    const std::string_view text = json.children.back().text;
    const std::size_t slash = text.find('/');
    const std::optional<splitindex::DocumentId> id = splitindex::parse_document_id(text.substr(slash + 1));
    if (!id) {
      return fail(ErrorKind::invalid_argument, "[{}] in [search_after] is not a value of [_shard_doc]", text);
    }
    position.first_tied_id = first_tied_id(context.index(), text.substr(0, slash), *id);
  }
  return position;
}

std::string tie_break(std::string_view index, splitindex::DocumentId id) {
  return fmt::format("{}/{}", index, to_string(id));
}

std::optional<splitindex::DocumentId> first_tied_id(std::string_view index, std::string_view hit_index,
                                                    splitindex::DocumentId hit_id) {
  if (index < hit_index) {
    return std::nullopt;
  }
  return index == hit_index ? splitindex::DocumentId{hit_id.origin, hit_id.sequence + 1} : splitindex::DocumentId{};
}

}  // namespace millrace::query::elastic
