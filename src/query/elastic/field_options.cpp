#include "query/elastic/field_options.hpp"

namespace millrace::query::elastic {

Result<std::string> take_column(Options& options, Context& context) {
  return context.column(TRY(as_text(*TRY(options.require("field")))));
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
