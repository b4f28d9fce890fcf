#include "api/bucket_keys.hpp"

#include "api/hits/value_writer.hpp"
#include "query/aggregation/metrics.hpp"
#include "query/aggregation/typed_key.hpp"

namespace millrace::api {
namespace {

using query::AggregationView;
using splitindex::Bucket;
using splitindex::Instant;
using splitindex::Value;

const query::BucketLabel& label_of(const AggregationView& view, const Bucket& bucket) {
  return view.labels.at(static_cast<std::size_t>(std::get<splitindex::Number>(bucket.key)));
}

void write_end(JsonWriter& json, const AggregationView& view, const std::string& name,
               const std::optional<Value>& end) {
  if (!end) {
    return;
  }
  std::holds_alternative<std::string>(*end) ? write_value(json.key(name), *end)
                                            : json.member(name, query::as_double(*end));
  if (std::holds_alternative<Instant>(*end)) {
    json.member(name + "_as_string", spelled(*end, view.dates));
  }
}

void write_one_key(JsonWriter& json, const AggregationView& view, const Value& key) {
  view.type == "histogram" ? json.value(query::as_double(key)) : write_value(json, key);
}

/// With `exact`, a date among terms is spelled out, since as a number it would come back as one.
void write_composite_key(JsonWriter& json, const AggregationView& view, const Bucket& bucket, bool exact) {
  json.object([&] {
    for (std::size_t place = 0; place < bucket.keys.size(); ++place) {
      const AggregationView& source = view.sources[place];
      const std::optional<Value>& key = bucket.keys[place];
      json.key(source.name);
      if (!key) {
        json.null();
      } else if (const auto* flag = std::get_if<bool>(&*key)) {
        json.value(*flag);
      } else if (const auto* text = std::get_if<std::string>(&*key);
                 exact && text != nullptr && query::read_typed_key(*text)) {
        json.value(std::string(query::string_key_mark) + *text);
      } else if (std::holds_alternative<Instant>(*key) && exact && source.type == "terms") {
        json.value(spelled(*key, {}));
      } else if (std::holds_alternative<Instant>(*key) && source.dates.format) {
        json.value(spelled(*key, source.dates));
      } else {
        write_one_key(json, source, *key);
      }
    }
  });
}

void write_tuple_key(JsonWriter& json, const AggregationView& view, const Bucket& bucket) {
  json.array([&] {
    for (std::size_t place = 0; place < bucket.keys.size(); ++place) {
      const Value& key = bucket.keys[place].value();
      std::holds_alternative<splitindex::Number>(key) ? write_value(json, key)
                                                      : json.value(spelled(key, view.sources[place].dates));
    }
  });
}

}  // namespace

void write_key(JsonWriter& json, const AggregationView& view, const Bucket& bucket) {
  if (!view.labels.empty()) {
    const query::BucketLabel& label = label_of(view, bucket);
    if (!view.keyed && !label.key.empty()) {
      json.member("key", label.key);
    }
    write_end(json, view, "from", label.from);
    write_end(json, view, "to", label.to);
  } else if (view.type == "composite") {
    write_composite_key(json.key("key"), view, bucket, false);
  } else if (view.type == "multi_terms") {
    write_tuple_key(json.key("key"), view, bucket);
    json.member("key_as_string", name_of(view, bucket));
  } else {
    if (std::holds_alternative<Instant>(bucket.key) || std::holds_alternative<bool>(bucket.key)) {
      json.member("key_as_string", name_of(view, bucket));
    }
    write_one_key(json.key("key"), view, bucket.key);
  }
}

void write_after_key(JsonWriter& json, const AggregationView& view, const Bucket& last) {
  write_composite_key(json.key("after_key"), view, last, true);
}

std::string name_of(const AggregationView& view, const Bucket& bucket) {
  if (!view.labels.empty()) {
    return label_of(view, bucket).key;
  }
  if (bucket.keys.empty()) {
    return view.type == "histogram" ? to_json(query::as_double(bucket.key)) : spelled(bucket.key, view.dates);
  }
  std::string name;
  for (std::size_t place = 0; place < bucket.keys.size(); ++place) {
    name += place > 0 ? "|" : "";
    name += bucket.keys[place] ? spelled(*bucket.keys[place], view.sources[place].dates) : "null";
  }
  return name;
}

}  // namespace millrace::api
