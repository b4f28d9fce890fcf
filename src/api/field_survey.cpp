#include "api/field_survey.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/join.hpp"
#include "cluster/pin_calls.hpp"
#include "splitindex/file/split_contents.hpp"
#include "splitindex/query/field_names.hpp"

namespace millrace::api {
namespace {

using mapping::Field;
using mapping::Type;
using splitindex::ColumnType;

/// Integers and other numbers share a column, and its head has only the least and greatest of each block.
bool shows_fraction(const splitindex::ColumnHead& head) {
  const auto has_fraction = [](splitindex::Key key) {
    const double number = splitindex::double_of_key(key);
    return number != std::trunc(number) || std::abs(number) >= 0x1p63;
  };
  return std::ranges::any_of(head.blocks, [&](const splitindex::BlockEntry& block) {
    return has_fraction(block.least) || has_fraction(block.greatest);
  });
}

Type type_of(const splitindex::SplitContents& contents, const splitindex::FooterColumn& column) {
  switch (column.name.type) {
    case ColumnType::boolean:
      return Type::boolean;
    case ColumnType::number:
      return shows_fraction(contents.head(column)) ? Type::f64 : Type::i64;
    case ColumnType::wide_integer:
      return Type::i64;
    case ColumnType::unsigned_integer:
      return Type::u64;
    case ColumnType::date:
      return Type::date_millis;
    case ColumnType::string:
      break;
  }
  return Type::keyword;
}

FieldSurvey fields_of(const splitindex::Split& split) {
  FieldSurvey survey;
  for (const auto& column : split.contents().columns_between("", splitindex::internal_prefix)) {
    survey[std::string(splitindex::owner_of(column.name.path))].insert(type_of(split.contents(), column));
  }
  return survey;
}

/// Asks for the fields of some of the runs that a node has pinned.
struct SurveyRuns {
  static constexpr std::string_view method = "survey_runs";
  using Reply = std::vector<FieldSurvey>;

  std::string index;
  std::uint64_t pin = 0;
  std::vector<std::uint32_t> runs = {};
};

struct Findings {
  void add(std::size_t index, const FieldSurvey& more) {
    const std::scoped_lock lock(mutex);
    for (const auto& [path, found] : more) {
      std::set<Type>& types = surveys[index][path];
      types.insert(found.begin(), found.end());
      if (types.contains(Type::f64)) {
        types.erase(Type::i64);  // As it would be once the splits were merged.
      }
    }
  }

  std::vector<FieldSurvey> surveys;
  std::mutex mutex = {};
};

using AddFields = std::function<void(const FieldSurvey&)>;

void survey_remote_runs(const Services& services, const metastore::SnapshotPointer& snapshot,
                        const splitindex::Query& filter, const AddFields& add, const Callback<>& done) {
  std::map<std::string, SurveyRuns> requests;
  for (const metastore::RemoteRun& run : snapshot->remote_runs) {
    if (splitindex::may_match(filter, run.time_bounds)) {
      requests.try_emplace(run.node_id, snapshot->name, run.pin).first->second.runs.push_back(run.number);
    }
  }
  // The snapshot keeps the runs pinned.
  const Join<SurveyRuns::Reply> all(requests.size(), [snapshot, add, done](auto replies) {
    const auto surveys = all_values(std::move(replies));
    if (!surveys) {
      done(fail(ErrorKind::unavailable, "cannot list the fields of fresh documents: {}", surveys.error().message));
      return;
    }
    std::ranges::for_each(*surveys, [&](const SurveyRuns::Reply& reply) { std::ranges::for_each(reply, add); });
    done({});
  });
  for (std::size_t place = 0; const auto& [node_id, request] : requests) {
    services.cluster->calls.call(node_id, request, all.place(place++));
  }
}

void survey_index(const Services& services, const metastore::SnapshotPointer& snapshot, const splitindex::Query& filter,
                  const AddFields& add, Callback<> done) {
  const Join<> all(snapshot->splits->size() + 2,
                   [done = std::move(done)](const auto& outcomes) { done(all_values(outcomes)); });
  all.place(0)(catching([&]() -> Result<> {
    for (const metastore::FreshRun& run : snapshot->runs) {
      if (splitindex::may_match(filter, run.time_bounds)) {
        add(fields_of(*run.split));
      }
    }
    return {};
  }));
  survey_remote_runs(services, snapshot, filter, add, all.place(1));
  for (std::size_t place = 2; const metastore::PublishedSplit& split : *snapshot->splits) {
    const Callback<> surveyed = all.place(place++);
    if (!splitindex::may_match(filter, split.time_bounds) || !metastore::tags_may_match(filter, split.tags)) {
      surveyed({});
      continue;
    }
    services.search.open(split, [add, surveyed](const Result<std::shared_ptr<const splitindex::Split>>& opened) {
      surveyed(catching([&] { return opened.transform([&](const auto& contents) { add(fields_of(*contents)); }); }));
    });
  }
}

}  // namespace

void serve_field_surveys(const Services& services) {
  if (services.cluster == nullptr) {
    return;
  }
  services.cluster->calls.serve<SurveyRuns>(
      [&pool = services.parsing](const cluster::Sender& sender, const SurveyRuns& request, const auto& done) {
        pool.post([runs = pinned_runs(sender, request.pin, request.index), request, done] {
          done(catching([&]() -> Result<SurveyRuns::Reply> {
            SurveyRuns::Reply surveys;
            for (const std::uint32_t number : request.runs) {
              surveys.push_back(fields_of(*runs.at(number).split));
            }
            return surveys;
          }));
        });
      });
}

void survey_fields(Call& call, const std::vector<NamedIndex>& indexes, const std::vector<splitindex::Query>& filters,
                   std::function<Result<>(const std::vector<FieldSurvey>&)> next) {
  const Services& services = call.services;
  const auto findings = std::make_shared<Findings>(std::vector<FieldSurvey>(indexes.size()));
  const Callback<> done = call.then([findings, next = std::move(next)] { return next(findings->surveys); });
  const auto survey = [&services, findings, filters, done](const search::SearchResult& pinned) {
    const Join<> all(pinned.targets.size(), [done](const auto& outcomes) { done(all_values(outcomes)); });
    for (std::size_t place = 0; place < pinned.targets.size(); ++place) {
      services.parsing.post([&services, findings, place, snapshot = pinned.targets[place].snapshot,
                             filter = filters.empty() ? splitindex::Query() : filters[place],
                             surveyed = all.place(place)] {
        const auto add = [findings, place](const FieldSurvey& more) { findings->add(place, more); };
        survey_index(services, snapshot, filter, add, surveyed);
      });
    }
    return Result<>();
  };
  search::Search pin{{}, search::search_for_nothing()};
  for (const NamedIndex& index : indexes) {
    pin.targets.push_back({index.name});
  }
  services.search.search(std::move(pin), call.then<search::SearchResult>(survey));
}

Field describe_found(const mapping::Mapping& mapping, const std::string& path, Type type) {
  if (type != Type::keyword) {
    return {type};
  }
  const Field* rule = mapping.find(path);
  for (const mapping::DynamicField& dynamic : mapping.dynamic_fields) {
    rule = rule == nullptr && dynamic.fits_path(path) && dynamic.fits_type("string") ? &dynamic.field : rule;
  }
  if (rule != nullptr && (rule->type != Type::any || rule->tokenizer == "raw")) {
    return {.type = rule->type == Type::any ? Type::keyword : rule->type, .subfields = rule->subfields};
  }
  return {.type = Type::text, .subfields = {{.type = Type::keyword, .name = "keyword"}}};
}

mapping::Mapping with_found_fields(mapping::Mapping mapping, const FieldSurvey& survey) {
  std::map<std::string, Field, std::less<>> found;
  for (const auto& [path, types] : survey) {
    if (mapping.find(path) == nullptr) {
      const Type widest = types.contains(Type::keyword) ? Type::keyword : *types.rbegin();
      found.emplace(path, describe_found(mapping, path, widest));
    }
  }
  mapping.fields.merge(found);
  return mapping;
}

}  // namespace millrace::api
