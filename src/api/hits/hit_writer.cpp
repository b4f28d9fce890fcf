#include "api/hits/hit_writer.hpp"

#include <algorithm>

#include "api/hits/value_writer.hpp"

namespace millrace::api {
namespace {

using query::Json;
using splitindex::Instant;

/// A string that spells a date is given in the format that is asked for, if one is.
void write_field_value(JsonWriter& json, const Json& value, const query::DateDialect& dates) {
  const auto instant =
      dates.format && value.kind == Json::Kind::string ? splitindex::parse_instant(value.text) : std::nullopt;
  instant ? json.value(dates.write(*instant)) : json.value(value);
}

/// A date that milliseconds cannot hold is spelled out, so that `search_after` goes on from the very same place.
void write_sort_value(JsonWriter& json, const splitindex::Value& value, const query::elastic::SortSpelling& spelling) {
  const auto* instant = std::get_if<Instant>(&value);
  if (instant != nullptr && spelling.nanoseconds) {
    json.value(instant->nanoseconds);
  } else if (instant != nullptr && (spelling.dates || instant->nanoseconds % 1'000'000 != 0)) {
    json.value(spelling.dates ? spelling.dates->write(*instant) : query::DateDialect{}.write(*instant));
  } else {
    write_value(json, value);
  }
}

}  // namespace

void write_highlights(JsonWriter& json, const HitWriter::Highlights& highlights) {
  json.object([&] {
    for (const auto& field : highlights) {
      json.key(field.first).values(field.second);
    }
  });
}

Result<> HitWriter::write_list(JsonWriter& json, std::span<const search::Target> targets,
                               std::span<const search::FoundHit> hits) {
  const std::optional<std::size_t> key = view_.sort.score_key;
  const auto best = std::ranges::max_element(hits, [key](const search::FoundHit& one, const search::FoundHit& other) {
    return key && one.hit.sort_values[*key] < other.hit.sort_values[*key];
  });
  write_score(json.key("max_score"), best == hits.end() ? nullptr : &best->hit);
  if (view_.source && view_.source->includes.empty()) {
    constexpr std::size_t usual_envelope = 192;
    json.make_room(std::ranges::fold_left(hits, 0UZ, [](std::size_t bytes, const search::FoundHit& found) {
      return bytes + usual_envelope + found.document.source.size();
    }));
  }
  return json.key("hits").array([&]() -> Result<> {
    for (const search::FoundHit& found : hits) {
      TRY(json.object([&] { return write(json, targets[found.target], found); }));
    }
    return {};
  });
}

void HitWriter::write_score(JsonWriter& json, const splitindex::Hit* hit) const {
  const query::elastic::SortView& sort = view_.sort;
  if (hit != nullptr && sort.score_key) {
    json.value(static_cast<float>(std::get<splitindex::Number>(hit->sort_values[*sort.score_key].value())));
  } else {
    json.null();
  }
}

Result<> HitWriter::write(JsonWriter& json, const search::Target& target, const search::FoundHit& found) {
  const bool filters = view_.source && !(view_.source->includes.empty() && view_.source->excludes.empty());
  const bool flattens = !view_.fields.empty() || !view_.highlights.empty();
  Json source = filters || flattens ? TRY(parse_source(found.document.source)) : Json();

  json.member("_index", target.name);
  if (view_.shows_id) {
    json.member("_id", found.document.id);
  }
  if (view_.shows_version) {
    json.member("_version", 1);
  }
  write_score(json.key("_score"), &found.hit);
  if (flattens) {
    const std::vector<FieldValues> fields = flatten(source);
    write_fields(json, fields);
    if (const Highlights highlights = highlight(fields, target.spec->query); !highlights.empty()) {
      write_highlights(json.key("highlight"), highlights);
    }
  }
  if (filters) {
    filter_source(source, *view_.source);
    json.member("_source", source);
  } else if (view_.source) {
    json.key("_source").raw(found.document.source);
  }
  write_sort_values(json, target.name, found.hit);
  return {};
}

void HitWriter::write_fields(JsonWriter& json, const std::vector<FieldValues>& fields) const {
  // Of several entries that ask for one name, the last decides the format.
  std::map<std::string_view, std::pair<const FieldValues*, const query::DateDialect*>> wanted;
  for (const query::elastic::WantedField& entry : view_.fields) {
    for (const FieldValues& field : fields) {
      if (const std::string_view name = name_asked(entry.pattern, field.first); !name.empty()) {
        wanted[name] = {&field, &entry.dates};
      }
    }
  }
  if (wanted.empty()) {
    return;
  }
  json.key("fields").object([&] {
    for (const auto& entry : wanted) {
      json.key(entry.first).array([&] {
        for (const Json* value : entry.second.first->second) {
          write_field_value(json, *value, *entry.second.second);
        }
      });
    }
  });
}

HitWriter::Highlights HitWriter::highlight(const std::vector<FieldValues>& fields, const splitindex::Query& query) {
  Highlights highlights;
  for (const auto& [path, values] : fields) {
    const auto options =
        std::ranges::find_if(view_.highlights.rbegin(), view_.highlights.rend(),
                             [&path = path](const auto& entry) { return !name_asked(entry.pattern, path).empty(); });
    if (options == view_.highlights.rend()) {
      continue;
    }
    const splitindex::Query& asked = options->query ? *options->query : query;
    Highlighter& highlighter = highlighters_.try_emplace(&asked, asked).first->second;
    if (std::vector<std::string> fragments = highlighter.fragments(path, values, *options); !fragments.empty()) {
      highlights.emplace_back(name_asked(options->pattern, path), std::move(fragments));
    }
  }
  return highlights;
}

void HitWriter::write_sort_values(JsonWriter& json, const std::string& index, const splitindex::Hit& hit) const {
  const query::elastic::SortView& sort = view_.sort;
  if (sort.spellings.empty() && !sort.shows_tie_break) {
    return;
  }
  json.key("sort").array([&] {
    for (std::size_t key = 0; key < sort.spellings.size(); ++key) {
      if (key == sort.score_key) {
        write_score(json, &hit);
      } else {
        hit.sort_values[key] ? write_sort_value(json, *hit.sort_values[key], sort.spellings[key]) : json.null();
      }
    }
    if (sort.shows_tie_break) {
      json.value(query::elastic::tie_break(index, hit.id));
    }
  });
}

}  // namespace millrace::api
