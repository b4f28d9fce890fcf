#include "query/context.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "splitindex/query/query.hpp"

namespace millrace::query {

Result<AllSchemas::Contents> AllSchemas::contents_of(std::string_view name) {
  if (const auto known = known_.find(name); known != known_.end()) {
    return known->second;
  }
  Contents contents;
  for (const Schema* schema : schemas_) {
    contents.insert(TRY(schema->find(name)).contents);
  }
  return known_[std::string(name)] = std::move(contents);
}

Result<Field> Context::field(std::string_view name) {
  constexpr std::array<std::string_view, 12> metadata{"_doc",       "_field_names", "_geo_distance", "_ignored",
                                                      "_routing",   "_score",       "_script",       "_seq_no",
                                                      "_shard_doc", "_source",      "_tier",         "_version"};
  constexpr std::size_t max_length = 1'024;
  if (name.empty() || name.size() > max_length) {
    return fail(ErrorKind::invalid_argument, "a field's name must be from 1 to {} bytes long", max_length);
  }
  // A URL is not checked to be UTF-8, so it could spell the names that the engine reserves.
  if (name.starts_with(splitindex::every_field) || std::ranges::contains(metadata, name)) {
    return fail(ErrorKind::unsupported, "[{}] is not supported as a field", name);
  }
  if (name == "_index") {
    return Field{std::string(index()), Field::Kind::index_name};
  }
  return name == "_id" ? Field{"_id", Field::Kind::id} : schema.find(name);
}

Result<std::vector<Field>> Context::fields(std::string_view pattern) {
  if (pattern.contains('*')) {
    TRY(field(pattern));  // For its limits.
    return schema.find_all(pattern);
  }
  return std::vector{TRY(field(pattern))};
}

Result<Column> Context::column(std::string_view name) {
  if (name == "_id" || name == "_index" || name.contains('*')) {
    return fail(ErrorKind::unsupported, "sorting or aggregating by [{}] is not supported", name);
  }
  using enum Field::Contents;
  const Field found = TRY(field(name));
  AllSchemas::Contents contents = all_schemas != nullptr ? TRY(all_schemas->contents_of(name)) : AllSchemas::Contents();
  contents.insert(found.contents);
  const bool is_impossible = contents == std::set{nothing};
  return Column{.path = found.column.empty() ? found.path : found.column,
                .by_address = contents.contains(addresses),
                .has_only_strings = !contents.contains(anything) && !is_impossible,
                .is_impossible = is_impossible};
}

std::string_view Context::index() {
  depends_on_index_ = true;
  return index_;
}

const splitindex::AggregationResult* Context::inquire(Inquiry inquiry) {
  inquiries.push_back(std::move(inquiry));
  return findings.empty() ? nullptr : &findings[inquiries.size() - 1];
}

Result<> Context::spend(std::size_t clauses) {
  clauses_ += clauses;
  if (clauses_ > max_clauses) {
    return fail(ErrorKind::invalid_argument, "the request has more than the limit of {} clauses", max_clauses);
  }
  return {};
}

}  // namespace millrace::query
