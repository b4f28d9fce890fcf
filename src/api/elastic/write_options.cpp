#include "api/elastic/write_options.hpp"

namespace millrace::api::elastic {

Result<Visibility> take_refresh(query::Options& url) {
  const bool refresh = TRY(url.choice("refresh", {"false", "true", "wait_for", ""})) != "false";
  return refresh ? Visibility::searchable : Visibility::durable;
}

Result<> take_write_options(query::Options& options) {
  options.ignore({"routing"});  // Every search covers a whole index.
  options.ignore_if_off({"require_alias", "require_data_stream"});
  TRY(options.choice("pipeline", {"_none", ""}));
  return {};
}

Result<> check_id(std::string_view id) {
  constexpr std::size_t max_id_bytes = 512;
  if (id.empty() || id.size() > max_id_bytes) {
    return fail(ErrorKind::invalid_argument, "[_id] must be from 1 to {} bytes long", max_id_bytes);
  }
  return {};
}

}  // namespace millrace::api::elastic
