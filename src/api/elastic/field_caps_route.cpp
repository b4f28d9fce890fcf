#include <algorithm>

#include "api/field_survey.hpp"
#include "api/routes.hpp"
#include "base/join.hpp"
#include "mapping/schema.hpp"
#include "query/elastic/query_dsl.hpp"
#include "query/glob.hpp"
#include "query/logic.hpp"
#include "query/quickwit/search_request.hpp"

namespace millrace::api::elastic {
namespace {

using mapping::Type;
using query::Json;
using Surveyed = std::function<Result<>(const std::vector<FieldSurvey>&)>;

/// For each field and each type that it has, the indexes in which it has it.
class Capabilities {
 public:
  explicit Capabilities(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {}

  void add(const NamedIndex& index, const FieldSurvey& survey) {
    const mapping::Mapping& mapping = *index.metadata->settings.mapping;
    for (const auto& [path, field] : mapping.fields) {
      const mapping::Field& meant = field.type == Type::alias ? mapping.fields.at(field.target) : field;
      if (meant.type != Type::any && meant.searchable) {
        add(index.name, path, meant);
      }
    }
    for (const auto& [path, types] : survey) {
      const mapping::Field* declared = mapping.find(path);
      for (const Type type : declared == nullptr || declared->type == Type::any ? types : std::set<Type>()) {
        add(index.name, path, describe_found(mapping, path, type));
      }
    }
  }

  void write(JsonWriter& json, std::size_t index_count) const {
    for (const auto& field : fields_) {
      json.key(field.first).object([&] {
        for (const auto& typed : field.second) {
          json.key(typed.first).object([&] { write_type(json, typed.first, typed.second, index_count); });
        }
      });
    }
  }

 private:
  using Indexes = std::set<std::string>;

  /// Any string can be asked for by its whole value, and an undeclared one by its words too.
  void add(const std::string& index, const std::string& path, const mapping::Field& field) {
    note(index, path, field.type);
    for (const mapping::Field& subfield : field.subfields) {
      note(index, path + '.' + subfield.name, subfield.type);
    }
    if (field.type == Type::text && field.declaration.json.empty()) {
      note(index, path, Type::keyword);
    }
    for (std::size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
      note(index, path.substr(0, dot), Type::object);
    }
  }

  void note(const std::string& index, const std::string& path, Type type) {
    if (query::fits_any_glob(patterns_, path)) {
      fields_[path][elastic_name(type)].insert(index);
    }
  }

  static void write_type(JsonWriter& json, std::string_view type, const Indexes& indexes, std::size_t index_count) {
    json.member("type", type);
    json.member("metadata_field", false);
    json.member("searchable", type != "object");
    json.member("aggregatable", type != "object");
    if (indexes.size() < index_count) {
      json.key("indices").values(indexes);
    }
  }

  std::vector<std::string> patterns_;
  std::map<std::string, std::map<std::string_view, Indexes>> fields_;
};

/// `times` is a search in Quickwit's form.
Result<splitindex::Query> filter_for(const Call& call, const NamedIndex& index, const Json* filter, const Json& times) {
  const mapping::MappedSchema schema(index.metadata->settings.mapping, index.metadata->settings.time_fields());
  query::Context context(schema, index.name, absl::FromChrono(call.services.clock.now()));
  query::Options options = TRY(query::Options::of(times));
  splitindex::Query in_time = TRY(query::quickwit::take_search(options, context)).spec.query;
  return filter == nullptr ? in_time : query::all_of({in_time, TRY(query::elastic::parse_query(*filter, context))});
}

/// Goes on with only the fields that some document that passes its index's filter has.
void keep_present(Call& call, const std::vector<NamedIndex>& indexes, const std::vector<splitindex::Query>& filters,
                  std::vector<FieldSurvey> surveys, const Surveyed& next) {
  const auto prune = [surveys, next](const std::vector<search::SearchResult>& results) mutable {
    for (std::size_t place = 0; place < surveys.size(); ++place) {
      auto bucket = std::get<splitindex::Buckets>(results[place].aggregations.front().value).buckets.begin();
      std::erase_if(surveys[place], [&](const auto& /*field*/) { return bucket++->document_count == 0; });
    }
    return next(surveys);
  };
  const Join<search::SearchResult> all(indexes.size(), [done = call.then<std::vector<search::SearchResult>>(prune)](
                                                           auto outcomes) { done(all_values(std::move(outcomes))); });
  for (std::size_t place = 0; place < indexes.size(); ++place) {
    splitindex::FiltersAggregation present;
    for (const auto& [path, types] : surveys[place]) {
      present.queries.push_back({splitindex::Exists{path}});
    }
    const auto spec = std::make_shared<splitindex::SearchSpec>();
    spec->query = filters[place];
    spec->max_buckets = present.queries.size();
    spec->aggregations.push_back({{}, std::move(present), {}});
    call.services.search.search({{{indexes[place].name}}, spec}, all.place(place));
  }
}

Result<> field_caps(Call& call) {
  const Json body = TRY(call.take_json());
  query::Options options = TRY(query::Options::of(body));
  std::vector<std::string> patterns = TRY(options.names("fields"));
  std::ranges::move(TRY(call.url().names("fields")), std::back_inserter(patterns));
  const Json* filter = options.take("index_filter");
  options.ignore_if_off({"runtime_mappings"});
  TRY(options.finish());
  Json times{Json::Kind::object, "the URL", "", {{Json::Kind::string, "query", "*"}}};
  for (const char* key : {"start_timestamp", "end_timestamp"}) {
    if (const Json* seconds = call.url().take(key)) {
      times.children.push_back(*seconds);
    }
  }
  call.url().ignore_if_off({"include_unmapped"});
  TRY(call.url().choice("include_empty_fields", {"true"}));
  const std::vector<NamedIndex> indexes = TRY(take_indexes(call, call.path("index")));
  std::vector<splitindex::Query> filters;
  filters.reserve(indexes.size());
  for (const NamedIndex& index : indexes) {
    filters.push_back(TRY(filter_for(call, index, filter, times)));
  }
  const Surveyed reply = [&call, indexes, patterns](const std::vector<FieldSurvey>& surveys) {
    Capabilities capabilities(patterns.empty() ? std::vector<std::string>{"*"} : patterns);
    return call.reply_with([&](JsonWriter& json) {
      json.key("indices").array([&] {
        for (std::size_t place = 0; place < indexes.size(); ++place) {
          json.value(indexes[place].name);
          capabilities.add(indexes[place], surveys[place]);
        }
      });
      json.key("fields").object([&] { capabilities.write(json, indexes.size()); });
    });
  };
  const Surveyed narrow = [&call, indexes, filters, reply](const std::vector<FieldSurvey>& surveys) {
    keep_present(call, indexes, filters, surveys, reply);
    return Result<>();
  };
  survey_fields(call, indexes, filters, times.children.size() > 1 ? narrow : reply);
  return {};
}

}  // namespace

void add_field_caps_route(Router& router) {
  serve_field_surveys(router.services());
  router.elastic("GET POST", "_field_caps", Need::read, "List fields and their types", field_caps);
  router.elastic("GET POST", "{index}/_field_caps", Need::read, "List fields and their types", field_caps);
}

}  // namespace millrace::api::elastic
