#include "query/elastic/field_options.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "splitindex/query/query.hpp"

namespace millrace::query::elastic {

Result<std::string> checked_field(std::string name) {
  constexpr std::array<std::string_view, 13> metadata{"_doc",    "_field_names", "_geo_distance", "_id",     "_ignored",
                                                      "_index",  "_routing",     "_score",        "_script", "_seq_no",
                                                      "_source", "_tier",        "_version"};
  constexpr std::size_t max_length = 1'024;
  if (name.empty() || name.size() > max_length) {
    return fail(ErrorKind::invalid_argument, "a field's name must be from 1 to {} bytes long", max_length);
  }
  // A URL is not checked to be UTF-8, so it could spell the name that stands for every field.
  if (name == splitindex::every_field || std::ranges::find(metadata, name) != metadata.end()) {
    return fail(ErrorKind::unsupported, "[{}] is not supported as a field", name);
  }
  return name;
}

Result<std::string> take_field(Options& options) {
  const Json* field = TRY(options.require("field"));
  std::string name = TRY(as_text(*field));
  if (name.find('*') != std::string::npos) {
    return fail(ErrorKind::unsupported, "the field pattern [{}] is not supported", name);
  }
  return checked_field(std::move(name));
}

Result<DateDialect> take_date_dialect(Options& options, absl::Time now) {
  DateDialect dialect{now};
  if (const Json* format = options.take("format")) {
    const std::string text = TRY(as_text(*format));
    dialect.format = std::make_shared<const DateFormat>(TRY(DateFormat::parse(text)));
  }
  if (const Json* zone = options.take("time_zone")) {
    const std::string text = TRY(as_text(*zone));
    dialect.zone = TRY(parse_time_zone(text));
  }
  return dialect;
}

}  // namespace millrace::query::elastic
