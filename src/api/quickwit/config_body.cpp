#include "api/quickwit/config_body.hpp"

#include "query/yaml.hpp"

namespace millrace::api::quickwit {

Result<query::Json> take_config(Call& call, const std::string& name) {
  const std::string body = TRY(call.take_body());
  if (call.request.header("content-type").contains("yaml")) {
    return query::parse_yaml(body, name);
  }
  return query::parse_json(body, name).transform_error([](Error error) {
    error.message += " (YAML needs the header Content-Type: application/yaml)";
    return error;
  });
}

}  // namespace millrace::api::quickwit
