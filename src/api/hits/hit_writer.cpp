#include "api/hits/hit_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/overloaded.hpp"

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

}  // namespace

void write_value(JsonWriter& json, const splitindex::Value& value) {
  const auto write_number = [&](splitindex::Number number) {
    if (std::trunc(number) != number || number < -0x1p63L || number >= 0x1p64L) {
      json.value(static_cast<double>(number));
    } else {
      number < 0 ? json.value(static_cast<std::int64_t>(number)) : json.value(static_cast<std::uint64_t>(number));
    }
  };
  std::visit(Overloaded{[&](bool flag) { json.value(int{flag}); }, write_number,
                        [&](Instant instant) { json.value(absl::ToUnixMillis(query::to_time(instant))); },
                        [&](const std::string& text) { json.value(text); }},
             value);
}

void write_highlights(JsonWriter& json, const HitWriter::Highlights& highlights) {
  json.object([&] {
    for (const auto& field : highlights) {
      json.key(field.first).array([&] {
        std::ranges::for_each(field.second, [&](const auto& text) { json.value(text); });
      });
    }
  });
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
  json.key("_score").null();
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
  write_sort_values(json, found.hit);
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

void HitWriter::write_sort_values(JsonWriter& json, const splitindex::Hit& hit) const {
  if (hit.sort_values.empty()) {
    return;
  }
  json.key("sort").array([&] {
    for (std::size_t place = 0; place < hit.sort_values.size(); ++place) {
      const std::optional<splitindex::Value>& value = hit.sort_values[place];
      const std::optional<query::DateDialect>& dates = view_.sort[place].dates;
      if (value && dates && std::holds_alternative<Instant>(*value)) {
        json.value(dates->write(std::get<Instant>(*value)));
      } else {
        value ? write_value(json, *value) : json.null();
      }
    }
  });
}

}  // namespace millrace::api
