#include "query/context.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "splitindex/query/query.hpp"

namespace millrace::query {

Result<Field> Context::field(std::string_view name) {
  constexpr std::array<std::string_view, 12> metadata{"_doc",       "_field_names", "_geo_distance", "_ignored",
                                                      "_routing",   "_score",       "_script",       "_seq_no",
                                                      "_shard_doc", "_source",      "_tier",         "_version"};
  constexpr std::size_t max_length = 1'024;
  if (name.empty() || name.size() > max_length) {
    return fail(ErrorKind::invalid_argument, "a field's name must be from 1 to {} bytes long", max_length);
  }
  // A URL is not checked to be UTF-8, so it could spell the names that the engine reserves.
  if (name.starts_with(splitindex::every_field) || std::ranges::find(metadata, name) != metadata.end()) {
    return fail(ErrorKind::unsupported, "[{}] is not supported as a field", name);
  }
  if (name == "_index") {
    return Field{std::string(index()), Field::Kind::index_name};
  }
  return name == "_id" ? Field{"_id", Field::Kind::id} : schema.find(name);
}

Result<std::vector<Field>> Context::fields(std::string_view pattern) {
  if (pattern.find('*') != std::string_view::npos) {
    return schema.find_all(pattern);
  }
  return std::vector{TRY(field(pattern))};
}

Result<std::string> Context::column(std::string_view name) {
  if (name == "_id" || name == "_index" || name.find('*') != std::string_view::npos) {
    return fail(ErrorKind::unsupported, "sorting or aggregating by [{}] is not supported", name);
  }
  const Field found = TRY(field(name));
  return found.column.empty() ? found.path : found.column;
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
